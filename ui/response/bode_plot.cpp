#include "ui/response/bode_plot.h"

#include "ui/plots/key_mark.h"
#include "ui/plots/trace_line.h"
#include "ui/response/response_columns.h"
#include "ui/style/text.h"

namespace pagefit {

BodePlot::BodePlot(Document& document, const ResponseSettings& settings, const QString& fileStem)
    : EntryPlot(document, settings, "Response", fileStem)
{
    new Painted(this, "overlay", [this](QCPPainter& painter) {
        if (!printing() && hasData())
            paintCursor(painter);
    });
    connect(&document.view(), &ViewState::hovered, this, [this](const QString& text) {
        if (text.isEmpty())
            m_hovered.reset();
    });
}

std::vector<EntryPlot::PanelRow> BodePlot::rowsThatFit() const
{
    using enum EntryPanel::Kind;
    const ResponseSettings& shown = settings();
    std::vector<PanelRow> rows;
    const std::size_t entries = shown.together ? 1 : shown.outputs.count;
    for (std::size_t down = 0; down < entries; ++down) {
        rows.push_back({Magnitude, shown.outputs.first + down});
        if (shown.phase)
            rows.push_back({Phase, shown.outputs.first + down});
    }
    if (hasStrip())
        rows.push_back({Strip, shown.outputs.first});
    // Magnitudes that can be read are worth more than all three kinds crushed. A click brings the rest.
    constexpr double emsOfMagnitude = 6;
    for (const EntryPanel::Kind spared : {Strip, Phase}) {
        double ems = 5 + 1.5 * static_cast<double>(entries);
        for (const PanelRow row : rows)
            ems += 1 + emsOfMagnitude * EntryPanel::weightOf(row.kind);
        if (!printing() && entries > 2 && ems * em() > height())
            std::erase_if(rows, [&](PanelRow row) { return row.kind == spared; });
    }
    return rows;
}

void BodePlot::resizeEvent(QResizeEvent* event)
{
    EntryPlot::resizeEvent(event);
    if (hasData() &&
        rowsThatFit().size() * settings().inputs.count != static_cast<std::size_t>(panels().size()))
        refresh();
}

void BodePlot::rebuild()
{
    using enum EntryPanel::Kind;
    const std::vector<PanelRow> rows = rowsThatFit();
    arrange(rows);

    for (EntryPanel* panel : panels()) {
        const bool lowest = PanelRow{panel->kind, panel->output} == rows.back();
        linkPageAxis(panel->axis(QCPAxis::atBottom), lowest);
        panel->axis(QCPAxis::atBottom)->setTickLabels(lowest);
        mark(*panel);
    }
    for (EntryPanel* panel : panels()) {
        if (panel->kind == Magnitude)
            fillEntries(*panel);
        else if (panel->kind == Strip)
            fillStrip(*panel);
    }
    addLegend();
}

ChannelSpan BodePlot::outputsOf(const EntryPanel& panel) const
{
    return settings().together || panel.kind == EntryPanel::Kind::Strip ? settings().outputs
                                                                        : ChannelSpan{panel.output};
}

void BodePlot::addLegend()
{
    const ResponseSettings& shown = settings();
    const ResponseData& drawn = scene().data;
    QList<LegendEntry> entries;
    if (shown.together && shown.outputs.count > 1)
        for (std::size_t output = shown.outputs.first; output < shown.outputs.end(); ++output)
            entries.append({channelText(drawn.response.outputs[output]), theme().series(output)});
    if (scene().model)
        entries.append({"model", theme().text, LegendEntry::Shape::Line});
    if (shown.bands)
        entries.append(drawn.hasBands()
                           ? LegendEntry{"95% band", withAlpha(theme().series(shown.outputs.first), 0.3)}
                           : LegendEntry{"no bands are known", Qt::transparent});
    if (document().view().cover() == PageCover::Excited && std::ranges::count(drawn.excited(), 0) > 0)
        entries.append({unexcitedText(document().analysis().options), theme().greyed});
    if (shown.phase && panelOf(EntryPanel::Kind::Phase, shown.inputs.first, shown.outputs.first) == nullptr)
        entries.append({"click an entry for its phase", Qt::transparent});
    finishLegend(entries);
}

void BodePlot::mark(const EntryPanel& panel)
{
    if (panel.kind == EntryPanel::Kind::Strip)
        return;
    const ChannelSpan outputs = outputsOf(panel);
    for (const ResponseScene::Other& other : scene().others)
        for (const Difference& stretch : other.differences)
            if (stretch.input == panel.column && stretch.output >= outputs.first &&
                stretch.output < outputs.end())
                new KeyMark(&panel, stretch.band.low, stretch.band.high, withAlpha(theme().bad, 0.13));
    for (std::size_t output = outputs.first; output < outputs.end(); ++output) {
        const LoopAxis* axis = loopAxisOf(panel.column, output);
        if (axis == nullptr)
            continue;
        for (const std::optional<LoopFigure>& figure :
             scene().quantity == Quantity::OpenLoop
                 ? std::vector{axis->phaseMargin, axis->gainMargin, axis->lowGainMargin}
                 : std::vector{std::optional(axis->peak)})
            if (figure)
                new KeyMark(&panel, scene().keyAt(figure->hertz), theme().mutedText);
    }
}

void BodePlot::fillEntries(EntryPanel& magnitudePanel)
{
    const ResponseSettings& shown = settings();
    const std::size_t input = magnitudePanel.column;
    const ChannelSpan outputs = outputsOf(magnitudePanel);
    EntryPanel* phasePanel = panelOf(EntryPanel::Kind::Phase, input, magnitudePanel.output);
    QString unit = scene().magnitudeUnit(input, outputs.first, shown.decibels);
    Extent magnitudes = addLimits(magnitudePanel);
    Extent phases;
    for (std::size_t output = outputs.first; output < outputs.end(); ++output) {
        const EntryViews views = viewsOf(scene(), input, output, {document().view().cover(), shown.bands});
        head(magnitudePanel, views.own.entry(), shown.decibels);
        magnitudes.include(addLines(magnitudePanel, output, views));
        if (phasePanel != nullptr)
            phases.include(addLines(*phasePanel, output, views));
        if (scene().magnitudeUnit(input, output, shown.decibels) != unit)
            unit = shown.decibels ? "dB" : "";
    }
    if (!shown.decibels)
        magnitudes.include(0.0);
    label(magnitudePanel, unit.isEmpty()
                              ? QStringList{"magnitude", "|X|"}
                              : QStringList{"magnitude (" + unit + ')', unit, shown.decibels ? "dB" : "|X|"});
    setValueRange(magnitudePanel, magnitudes, shown.magnitudeLimits, 0.05);
    if (phasePanel == nullptr)
        return;
    label(*phasePanel, {"phase (°)", "deg"});
    setValueRange(*phasePanel, shown.wrapped ? Extent{-180, 180} : phases, shown.phaseLimits, 0.08);
}

void BodePlot::setValueRange(EntryPanel& panel, Extent range, const AxisLimits& typed, double margin)
{
    if (typed.low)
        range = {*typed.low, range.high > *typed.low ? range.high : *typed.low + 1};
    if (typed.high)
        range = {range.low < *typed.high ? range.low : *typed.high - 1, *typed.high};
    setHome(panel.axis(QCPAxis::atLeft), range, typed.low || typed.high ? 0 : margin);
}

bool BodePlot::hasStrip() const
{
    return settings().coherence && scene().data.fit;
}

void BodePlot::fillStrip(EntryPanel& panel)
{
    // It belongs to the output, and is repeated under each input only to line up with the frequencies.
    const Fit& fit = *scene().data.fit;
    for (std::size_t output = settings().outputs.first; output < settings().outputs.end(); ++output)
        addTrace(&panel,
                 std::make_shared<const Trace>(
                     scene().data.axis, [&](std::size_t page) { return coherence(fit, page, output); },
                     fit.excited),
                 "coherence of " + toQString(scene().data.response.outputs[output].name),
                 theme().series(output))
            ->setPen(theme().series(output));
    label(panel, {"coherence", "coh."});
    setHome(panel.axis(QCPAxis::atLeft), {0, 1}, 0.1);
}

Extent BodePlot::addLines(EntryPanel& panel, std::size_t output, const EntryViews& views)
{
    const auto lineOf = [&](const ResponseView& view) {
        return panel.kind == EntryPanel::Kind::Phase ? view.phase(settings().wrapped)
                                                     : view.magnitude(settings().decibels);
    };
    const QColor colour = theme().series(output);
    const ResponseView::Banded own = lineOf(views.own);
    Extent range = coveredExtent(*own.value);
    if (own.upper)
        addTrace(&panel, own.upper, {}, withAlpha(colour, 0.3))->fillDownTo(own.lower);
    for (std::size_t index = 0; index < views.others.size(); ++index) {
        const auto trace = lineOf(views.others[index]).value;
        addTrace(&panel, trace, {}, overlayColour(index));
        range.include(coveredExtent(*trace));
    }
    TraceLine* line = addTrace(&panel, own.value, scene().channelsText(panel.column, output), colour);
    line->setPen(colour);
    if (views.model) {
        line->widen();
        addTrace(&panel, lineOf(*views.model).value, {}, theme().text);
    }
    return range;
}

Extent BodePlot::addLimits(EntryPanel& panel)
{
    Extent range;
    for (const double limit : limitLines(panel.column, panel.output)) {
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

void BodePlot::label(EntryPanel& panel, const QStringList& texts) const
{
    // In a matrix the inputs may differ in their units, which the headings then give.
    const bool alone = settings().inputs.count == 1;
    panel.setValueLabels(alone                                     ? texts
                         : panel.column == settings().inputs.first ? texts.last(1)
                                                                   : QStringList());
}

std::optional<std::size_t> BodePlot::pageAt(const EntryPanel& panel, QPointF at) const
{
    return pageUnder(panel, at);
}

QString BodePlot::describe(const QCPAxisRect& panel, QPointF at) const
{
    m_hovered = pageUnder(panel, at);
    return static_cast<const EntryPanel&>(panel).kind == EntryPanel::Kind::Strip
               ? Plot::describe(panel, at) // NOLINT(bugprone-parent-virtual-call)
               : EntryPlot::describe(panel, at);
}

std::vector<PlotColumn> BodePlot::columns() const
{
    return responseColumns(pageColumns(), settings());
}

} // namespace pagefit
