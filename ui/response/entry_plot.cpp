#include "ui/response/entry_plot.h"

#include "ui/style/text.h"

namespace pagefit {

EntryPlot::EntryPlot(Document& document, const ResponseSettings& settings, QString title,
                     const QString& fileStem)
    : Plot(document, std::move(title), fileStem), m_settings(settings)
{
}

void EntryPlot::arrange(const std::vector<PanelRow>& rows)
{
    if (rows != m_rows || m_settings.inputs != m_inputs) {
        m_rows = rows;
        m_inputs = m_settings.inputs;
        m_panels.clear();
        plotLayout()->clear();
        auto* grid = new EntryGrid;
        plotLayout()->addElement(0, 0, grid);
        grid->setRowSpacing(0);
        grid->setColumnSpacing(0);
        for (std::size_t across = 0; across < m_inputs.count; ++across) {
            auto* aligned = new QCPMarginGroup(this);
            aligned->setParent(grid);
            for (std::size_t down = 0; down < rows.size(); ++down) {
                m_panels.append(
                    new EntryPanel(this, rows[down].kind, m_inputs.first + across, rows[down].output));
                m_panels.back()->setMarginGroup(QCP::msLeft, aligned);
                grid->addElement(static_cast<int>(down), static_cast<int>(across), m_panels.back());
            }
        }
    }
    // For the title, and the labels of the lowest axes.
    int leastHeight = 5 * em();
    for (EntryPanel* panel : m_panels) {
        panel->setLook(typeface(), theme());
        leastHeight += panel->column == m_inputs.first ? panel->leastHeight() : 0;
    }
    if (!printing())
        setMinimumHeight(leastHeight);
}

EntryPanel* EntryPlot::panelOf(EntryPanel::Kind kind, std::size_t column, std::size_t output) const
{
    const auto found = std::ranges::find_if(m_panels, [&](const EntryPanel* panel) {
        return panel->kind == kind && panel->column == column && panel->output == output;
    });
    return found == m_panels.end() ? nullptr : *found;
}

ResponseView EntryPlot::currentView(std::size_t column, std::size_t output, bool bands) const
{
    return {solution().fit, solution().dataset->axis, column, output, {document().view().cover(), bands}};
}

std::optional<ResponseView> EntryPlot::pinnedView(std::size_t column, std::size_t output) const
{
    const auto& pinned = m_settings.pinned;
    const auto match = pinned ? pinned->match(*solution().dataset, column, output) : std::nullopt;
    if (!match)
        return std::nullopt;
    return ResponseView(pinned->fit, pinned->axis, match->first, match->second,
                        {.cover = document().view().cover(), .onlyCovered = true});
}

QColor EntryPlot::pinnedColour() const
{
    return theme().text;
}

void EntryPlot::finishLegend(QList<LegendEntry> entries)
{
    if (const auto& pinned = m_settings.pinned) {
        const bool drawn = std::ranges::any_of(m_panels, [&](const EntryPanel* panel) {
            return pinned->match(*solution().dataset, panel->column, panel->output).has_value();
        });
        entries.append(
            {drawn ? "pinned: " + pinned->label : "pinned: other channels or units", pinnedColour()});
    }
    if (!document().analysis().limitLines.empty())
        entries.append({"your limits", theme().bad});
    setLegend(entries);
}

QString EntryPlot::entryName(const EntryPanel& panel)
{
    return QString("X(%1,%2)").arg(panel.column + 1).arg(panel.output + 1);
}

QString EntryPlot::magnitudeUnit(const EntryPanel& panel, bool decibels) const
{
    const Batch& batch = solution().batch();
    const QString unit = toQString(responseUnit(batch.inputs[panel.column], batch.outputs[panel.output]));
    return !decibels ? unit : unit.isEmpty() ? "dB" : "dB re 1 " + unit;
}

void EntryPlot::head(EntryPanel& panel, const ResponseEntry& entry, bool decibels) const
{
    const Batch& batch = solution().batch();
    QStringList remarks;
    if (entry.peak) {
        const double size = std::abs(entry.value[*entry.peak]);
        const QString number =
            numberText(decibels ? toDecibels(size) : size, m_settings.showsOneEntry() ? 4 : 3);
        const QString value = (number + ' ' + magnitudeUnit(panel, decibels)).trimmed();
        const QString place = " at " + axisValueText(batch, batch.axis[*entry.peak]);
        const QString name = entry.peakAtEdge ? "greatest " : "peak ";
        remarks = {name + value + place, name + number + (decibels ? " dB" : "") + place,
                   number + (decibels ? " dB" : "") + place};
    }
    panel.setTexts(toQString(batch.outputs[panel.output].name) + " ← " +
                       toQString(batch.inputs[panel.column].name),
                   ", " + entryName(panel), remarks);
}

QString EntryPlot::describePage(const EntryPanel& panel, std::size_t page) const
{
    const Fit& fit = solution().fit;
    QStringList parts{pageText(solution().batch(), page)};
    if (panel.kind == EntryPanel::Kind::Coherence) {
        for (std::size_t output = panel.output; output < panel.output + m_settings.outputs.count; ++output)
            parts.append("coherence of " + toQString(solution().batch().outputs[output].name) + ": " +
                         numberText(coherence(fit, page, output)));
        return parts.join("   ");
    }
    const Complex value = fit.x[fit.entry(page, panel.column, panel.output)];
    const double radius = confidenceRadius(fit, page, panel.column, panel.output);
    const QString band = std::isfinite(radius) ? " ± " + numberText(radius, 2) + " (95%)" : QString();
    parts.append(("|" + entryName(panel) + "| = " + numberText(std::abs(value)) + band + ' ' +
                  magnitudeUnit(panel, false))
                     .trimmed());
    parts.append(numberText(toDecibels(std::abs(value))) + " dB");
    parts.append(numberText(qRadiansToDegrees(std::arg(value))) + "°");
    parts.append("coherence " + numberText(coherence(fit, page, panel.output)));
    if (fit.excited[page] == 0)
        parts.append(unexcitedText(fit.options));
    return parts.join("   ");
}

QString EntryPlot::describe(const QCPAxisRect& panel, QPointF at) const
{
    const auto& entryPanel = static_cast<const EntryPanel&>(panel);
    const auto page = pageAt(entryPanel, at);
    return page ? describePage(entryPanel, *page) : QString();
}

void EntryPlot::pick(const QCPAxisRect& panel, QPointF at)
{
    const auto& entryPanel = static_cast<const EntryPanel&>(panel);
    if (const auto page = pageAt(entryPanel, at))
        document().view().selectPage(*page);
    if (!m_settings.showsOneEntry() && entryPanel.kind != EntryPanel::Kind::Coherence)
        Q_EMIT entryChosen(entryPanel.column, entryPanel.output);
}

QString EntryPlot::emptyText() const
{
    return "Click Solve to see the response.";
}

} // namespace pagefit
