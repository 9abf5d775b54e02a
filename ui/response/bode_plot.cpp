#include "ui/response/bode_plot.h"

#include "ui/plots/trace_line.h"
#include "ui/style/text.h"

namespace pagefit {

BodePlot::BodePlot(Document& document, const ResponseSettings& settings)
    : EntryPlot(document, settings, "Response", "response")
{
}

void BodePlot::rebuild()
{
    using enum EntryPanel::Kind;
    const ResponseSettings& shown = settings();
    std::vector<PanelRow> rows;
    for (std::size_t output = shown.outputs.first; output < shown.outputs.first + shown.outputs.count;
         ++output) {
        rows.push_back({Magnitude, output});
        if (shown.phase)
            rows.push_back({Phase, output});
    }
    if (shown.coherence)
        rows.push_back({Coherence, shown.outputs.first});
    arrange(rows);

    m_unnamedLines.clear();
    for (EntryPanel* panel : panels()) {
        const bool lowest = PanelRow{panel->kind, panel->output} == rows.back();
        linkPageAxis(panel->axis(QCPAxis::atBottom), lowest);
        panel->axis(QCPAxis::atBottom)->setTickLabels(lowest);
        if (panel->kind == Magnitude)
            fillEntry(*panel);
    }
    if (shown.coherence)
        fillCoherence();

    QList<LegendEntry> entries;
    if (shown.bands && solution().fit.shape.rows > solution().fit.shape.columns)
        entries.append({"95% band", withAlpha(theme().series(shown.outputs.first), 0.3)});
    if (document().view().cover() == PageCover::Excited && std::ranges::count(solution().fit.excited, 0) > 0)
        entries.append({unexcitedText(solution().fit.options), theme().greyed});
    finishLegend(entries);
}

void BodePlot::fillEntry(EntryPanel& magnitudePanel)
{
    const bool decibels = settings().decibels;
    const ResponseView current = currentView(magnitudePanel.column, magnitudePanel.output, settings().bands);
    std::optional<ResponseView> pinned = pinnedView(magnitudePanel.column, magnitudePanel.output);
    head(magnitudePanel, current.entry(), decibels);

    const QString unit = magnitudeUnit(magnitudePanel, decibels);
    label(magnitudePanel, "magnitude", unit, decibels ? "dB" : "|X|");
    Extent range =
        addLines(magnitudePanel, current.magnitude(decibels),
                 pinned ? pinned->magnitude(decibels) : ResponseView::Banded{},
                 entryName(magnitudePanel) + " magnitude" + (unit.isEmpty() ? QString() : " (" + unit + ")"));
    range.include(addLimits(magnitudePanel));
    if (!decibels)
        range.include(0.0);
    setHome(magnitudePanel.axis(QCPAxis::atLeft), range);

    EntryPanel* phasePanel = panelOf(EntryPanel::Kind::Phase, magnitudePanel.column, magnitudePanel.output);
    if (phasePanel == nullptr)
        return;
    if (pinned)
        pinned->matchTurns(current);
    label(*phasePanel, "phase", "°", "deg");
    setHome(phasePanel->axis(QCPAxis::atLeft),
            addLines(*phasePanel, current.phase(), pinned ? pinned->phase() : ResponseView::Banded{},
                     entryName(*phasePanel) + " phase (°)"),
            0.08);
}

void BodePlot::fillCoherence()
{
    const Fit& fit = solution().fit;
    const ChannelSpan outputs = settings().outputs;
    for (std::size_t output = outputs.first; output < outputs.first + outputs.count; ++output) {
        const auto trace = std::make_shared<const Trace>(
            solution().dataset->axis, [&](std::size_t page) { return coherence(fit, page, output); },
            fit.excited);
        // It belongs to the output, and is repeated under each input only to line up with the frequencies.
        QString name = "coherence of " + toQString(solution().batch().outputs[output].name);
        for (EntryPanel* panel : panels())
            if (panel->kind == EntryPanel::Kind::Coherence)
                addTrace(panel, trace, std::exchange(name, {}), theme().series(output));
    }
    for (EntryPanel* panel : panels()) {
        if (panel->kind == EntryPanel::Kind::Coherence) {
            label(*panel, "coherence", {}, "coh.");
            setHome(panel->axis(QCPAxis::atLeft), {0, 1}, 0.1);
        }
    }
}

Extent BodePlot::addLines(EntryPanel& panel, const ResponseView::Banded& current,
                          const ResponseView::Banded& pinned, const QString& name)
{
    const QColor colour = theme().series(panel.output);
    Extent range = coveredExtent(*current.value);
    if (current.upper) {
        addTrace(&panel, current.upper, {}, withAlpha(colour, 0.3))->fillDownTo(current.lower);
        m_unnamedLines.emplace_back(name + ", 95% from", current.lower);
        m_unnamedLines.emplace_back(name + ", 95% to", current.upper);
    }
    if (pinned.value) {
        addTrace(&panel, pinned.value, {}, pinnedColour());
        m_unnamedLines.emplace_back("pinned " + name, pinned.value);
        range.include(coveredExtent(*pinned.value));
    }
    addTrace(&panel, current.value, name, colour);
    return range;
}

Extent BodePlot::addLimits(EntryPanel& panel)
{
    Extent range;
    for (const double limit : document().analysis().limitLines) {
        const double height = settings().decibels ? toDecibels(limit) : limit;
        if (!std::isfinite(height))
            continue;
        range.include(height);
        auto* line = new QCPItemLine(this);
        line->setClipAxisRect(&panel);
        line->setPen(QPen(theme().bad, 1, Qt::DashLine));
        line->setAntialiased(false);
        for (QCPItemPosition* end : {line->start, line->end}) {
            end->setAxisRect(&panel);
            end->setAxes(panel.axis(QCPAxis::atBottom), panel.axis(QCPAxis::atLeft));
            end->setTypeX(QCPItemPosition::ptAxisRectRatio);
            end->setCoords(end == line->start ? 0 : 1, height);
        }
    }
    return range;
}

Extent BodePlot::coveredExtent(const Trace& trace) const
{
    Extent range = trace.finiteExtent(Trace::Part::Excited);
    if (document().view().cover() != PageCover::Excited || range.empty())
        range.include(trace.finiteExtent(Trace::Part::Unexcited));
    return range;
}

void BodePlot::label(EntryPanel& panel, const QString& quantity, const QString& unit,
                     const QString& brief) const
{
    const QString full = unit.isEmpty() ? quantity : quantity + " (" + unit + ")";
    panel.axis(QCPAxis::atLeft)
        ->setLabel(settings().showsOneEntry()                ? full
                   : panel.column == settings().inputs.first ? brief
                                                             : QString());
}

std::optional<std::size_t> BodePlot::pageAt(const EntryPanel& panel, QPointF at) const
{
    return pageUnder(panel, at);
}

std::vector<PlotColumn> BodePlot::columns() const
{
    std::vector<PlotColumn> table = traceColumns();
    const PageAxis* axis = solution().dataset->axis.get();
    const auto addColumn = [&](const QString& name, const auto& valueOfPage) {
        PlotColumn& column = table.emplace_back(PlotColumn{name, std::vector<double>(axis->size())});
        for (std::size_t page = 0; page < axis->size(); ++page)
            column.values[page] = valueOfPage(page);
    };
    for (const bool pinned : {false, true}) {
        if (pinned && settings().pinned) {
            axis = settings().pinned->axis.get();
            addColumn("pinned " + channelText(axis->channel()),
                      [&](std::size_t page) { return axis->keyOf(page); });
        }
        for (const auto& line : m_unnamedLines)
            if (line.first.startsWith("pinned") == pinned)
                addColumn(line.first, [&](std::size_t page) { return line.second->ofPage(page); });
    }
    return table;
}

} // namespace pagefit
