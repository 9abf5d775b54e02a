#include "ui/response/entry_plot.h"

#include "ui/style/text.h"

namespace pagefit {

EntryPlot::EntryPlot(Document& document, const ResponseSettings& settings, QString title,
                     const QString& fileStem)
    : Plot(document, std::move(title), fileStem), m_settings(settings)
{
}

QString EntryPlot::paperTitle() const
{
    if (!hasData())
        return title();
    const QString name = scene().model ? "Model" : quantityTitle(scene().quantity);
    return fileStem() != "nyquist" ? name : name + " in the complex plane";
}

void EntryPlot::arrange(const std::vector<PanelRow>& rows)
{
    setTitle(paperTitle());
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
        panel->setLook(typeface(), theme(), printing() || m_settings.outputs.count <= 2);
        leastHeight += panel->column == m_inputs.first ? panel->leastHeight() : 0;
    }
    // Those with the pages along their bottom make do with the room that there is.
    if (!printing() && rows.front().kind == EntryPanel::Kind::Nyquist)
        setMinimumHeight(leastHeight);
}

EntryPanel* EntryPlot::panelOf(EntryPanel::Kind kind, std::size_t column, std::size_t output) const
{
    const auto found = std::ranges::find_if(m_panels, [&](const EntryPanel* panel) {
        return panel->kind == kind && panel->column == column && panel->output == output;
    });
    return found == m_panels.end() ? nullptr : *found;
}

const LoopAxis* EntryPlot::loopAxisOf(std::size_t column, std::size_t output) const
{
    const bool ofOneAxis = scene().quantity == Quantity::OpenLoop || column == output;
    return ofOneAxis && output < scene().loop.size() ? &scene().loop[output] : nullptr;
}

std::vector<double> EntryPlot::limitLines(std::size_t column, std::size_t output) const
{
    const Analysis& analysis = document().analysis();
    std::vector<double> limits;
    if (!scene().model && toQString(analysis.limitQuantity) == quantityTitle(scene().quantity))
        limits = analysis.limitLines;
    if (scene().quantity == Quantity::Sensitivity && column == output && analysis.loop.peakLimit)
        limits.push_back(*analysis.loop.peakLimit);
    return limits;
}

QColor EntryPlot::overlayColour(std::size_t index) const
{
    QList<QColor> spare{theme().text};
    for (std::size_t series = m_settings.outputs.count; series < theme().seriesColours.size(); ++series)
        spare.append(theme().series(m_settings.outputs.first + series));
    return spare[static_cast<qsizetype>(index) % spare.size()];
}

void EntryPlot::finishLegend(QList<LegendEntry> entries)
{
    for (std::size_t index = 0; index < scene().others.size(); ++index)
        entries.append({scene().others[index].label, overlayColour(index), LegendEntry::Shape::Line});
    if (!limitLines(m_settings.inputs.first, m_settings.outputs.first).empty())
        entries.append({"your limits", theme().bad, LegendEntry::Shape::Line});
    setLegend(entries);
}

void EntryPlot::head(EntryPanel& panel, const ResponseEntry& entry, bool decibels) const
{
    if (outputsOf(panel).count > 1)
        return panel.setTexts(scene().quantity == Quantity::OpenLoop
                                  ? "each axis, with the others closed"
                                  : "from " + channelText(scene().data.response.inputs[panel.column]),
                              {});
    const auto placeOf = [&](double key) { return " at " + axisValueText(scene().batch(), key); };
    const auto placeOfFigure = [](const LoopFigure& figure) {
        return " at " + numberText(figure.hertz) + " Hz";
    };
    QStringList remarks;
    const auto tellPeak = [&](double size, const QString& place, bool atEdge) {
        const QString number =
            numberText(decibels ? toDecibels(size) : size, m_settings.showsOneEntry() ? 4 : 3);
        const QString value =
            (number + ' ' + scene().magnitudeUnit(panel.column, panel.output, decibels)).trimmed();
        const QString name = atEdge ? "greatest " : "peak ";
        remarks = {name + value + place, name + number + (decibels ? " dB" : "") + place,
                   number + (decibels ? " dB" : "") + place};
    };
    const LoopAxis* axis = loopAxisOf(panel.column, panel.output);
    if (axis == nullptr && entry.peak)
        tellPeak(std::abs(entry.value[*entry.peak]), placeOf(scene().batch().axis[*entry.peak]),
                 entry.peakAtEdge);
    else if (axis != nullptr && scene().quantity == Quantity::Sensitivity)
        tellPeak(axis->peak.value, placeOfFigure(axis->peak), axis->peakAtEdge);
    else if (axis != nullptr && axis->phaseMargin)
        remarks = {"phase margin " + QString::number(axis->phaseMargin->value, 'f', 1) + "°" +
                   placeOfFigure(*axis->phaseMargin)};
    panel.setTexts(scene().channelsText(panel.column, panel.output), remarks);
}

QString EntryPlot::describe(const QCPAxisRect& panel, QPointF at) const
{
    const auto& entryPanel = static_cast<const EntryPanel&>(panel);
    const auto page = pageAt(entryPanel, at);
    if (!page)
        return {};
    const ResponseData& drawn = scene().data;
    const std::size_t input = entryPanel.column;
    const ChannelSpan outputs = outputsOf(entryPanel);
    const auto polarText = [](Complex value) {
        return numberText(toDecibels(std::abs(value))) + " dB   " +
               numberText(qRadiansToDegrees(std::arg(value))) + "°";
    };
    QStringList parts{pageText(scene().batch(), *page)};
    for (std::size_t output = outputs.first; output < outputs.end(); ++output) {
        const Complex value = drawn.value(*page, input, output);
        const double radius = drawn.radius(*page, input, output);
        const QString band = std::isfinite(radius) ? " ± " + numberText(radius, 2) + " (95%)" : QString();
        parts.append((scene().channelsText(input, output) + ": " + numberText(std::abs(value)) + band + ' ' +
                      scene().magnitudeUnit(input, output, false))
                         .trimmed());
        if (outputs.count > 1)
            continue;
        parts.append(polarText(value));
        if (drawn.fit)
            parts.append("coherence " + numberText(coherence(*drawn.fit, *page, output)));
        if (scene().model)
            parts.append("model: " + polarText(scene().model->value(*page, input, output)));
        const double key = drawn.axis->keyOf(*page);
        for (const ResponseScene::Other& other : scene().others)
            if (const PageAxis& axis = *other.data.axis;
                axis.keys().front() <= key && key <= axis.keys().back())
                parts.append(
                    other.name + ": " +
                    polarText(other.data.value(axis.pageAt(axis.nearestPosition(key)), input, output)));
    }
    if (drawn.excited()[*page] == 0)
        parts.append(unexcitedText(document().analysis().options));
    return parts.join("   ");
}

void EntryPlot::pick(const QCPAxisRect& panel, QPointF at)
{
    const auto& entryPanel = static_cast<const EntryPanel&>(panel);
    if (const auto page = pageAt(entryPanel, at))
        document().view().selectPage(*page);
    if (!m_settings.showsOneEntry() && entryPanel.kind != EntryPanel::Kind::Strip)
        Q_EMIT entryChosen(entryPanel.column, outputsOf(entryPanel));
    else
        Q_EMIT document().view().inspectionWanted();
}

QString EntryPlot::emptyText() const
{
    return m_settings.whyEmpty;
}

} // namespace pagefit
