#include "ui/response/bode_plot.h"

#include "compute/base/parallel.h"
#include "ui/plots/key_mark.h"
#include "ui/plots/trace_line.h"
#include "ui/response/response_columns.h"
#include "ui/style/text.h"

namespace pagefit {

/// The magnitude or the phase of one entry of everything in the scene.
struct BodePlot::Lines {
    ResponseView::Banded own;
    std::vector<std::shared_ptr<const Trace>> others = {};
    std::shared_ptr<const Trace> model = {};
};

struct BodePlot::Entry {
    std::optional<EntryViews> views;
    Lines magnitude;
    Lines phase;
};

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
    const std::vector<Entry> entries = entriesToDraw(std::ranges::count(rows, Phase, &PanelRow::kind) > 0);
    for (EntryPanel* panel : panels()) {
        if (panel->kind == Magnitude)
            fillEntries(*panel, entries);
        else if (panel->kind == Strip)
            fillStrip(*panel);
    }
    addLegend();
}

std::vector<BodePlot::Entry> BodePlot::entriesToDraw(bool withPhase) const
{
    const ResponseSettings& shown = settings();
    const ResponseView::Detail detail{document().view().cover(), shown.bands};
    const auto linesOf = [&](const EntryViews& views, bool ofPhase) {
        const auto lineOf = [&](const ResponseView& view) {
            return ofPhase ? view.phase(shown.wrapped) : view.magnitude(shown.decibels);
        };
        Lines lines{lineOf(views.own), {}, views.model ? lineOf(*views.model).value : nullptr};
        for (const ResponseView& other : views.others)
            lines.others.push_back(lineOf(other).value);
        return lines;
    };
    std::vector<Entry> entries(shown.inputs.count * shown.outputs.count);
    parallelFor(entries.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            Entry& entry = entries[index];
            entry.views = viewsOf(scene(), shown.inputs.first + index / shown.outputs.count,
                                  shown.outputs.first + index % shown.outputs.count, detail);
            entry.magnitude = linesOf(*entry.views, false);
            if (withPhase)
                entry.phase = linesOf(*entry.views, true);
        }
    });
    return entries;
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

void BodePlot::fillEntries(EntryPanel& magnitudePanel, std::span<const Entry> entries)
{
    const ResponseSettings& shown = settings();
    const std::size_t input = magnitudePanel.column;
    const ChannelSpan outputs = outputsOf(magnitudePanel);
    EntryPanel* phasePanel = panelOf(EntryPanel::Kind::Phase, input, magnitudePanel.output);
    QString unit = scene().magnitudeUnit(input, outputs.first, shown.decibels);
    Extent magnitudes = addLimits(magnitudePanel);
    Extent phases;
    for (std::size_t output = outputs.first; output < outputs.end(); ++output) {
        const Entry& entry =
            entries[(input - shown.inputs.first) * shown.outputs.count + output - shown.outputs.first];
        head(magnitudePanel, entry.views->own.entry(), shown.decibels);
        magnitudes.include(addLines(magnitudePanel, output, entry.magnitude));
        if (phasePanel != nullptr)
            phases.include(addLines(*phasePanel, output, entry.phase));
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

Extent BodePlot::addLines(EntryPanel& panel, std::size_t output, const Lines& lines)
{
    const QColor colour = theme().series(output);
    const ResponseView::Banded& own = lines.own;
    Extent range = coveredExtent(*own.value);
    if (own.upper)
        addTrace(&panel, own.upper, {}, withAlpha(colour, 0.3))->fillDownTo(own.lower);
    for (std::size_t index = 0; index < lines.others.size(); ++index) {
        addTrace(&panel, lines.others[index], {}, overlayColour(index));
        range.include(coveredExtent(*lines.others[index]));
    }
    TraceLine* line = addTrace(&panel, own.value, scene().channelsText(panel.column, output), colour);
    line->setPen(colour);
    if (lines.model) {
        line->widen();
        addTrace(&panel, lines.model, {}, theme().text);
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
