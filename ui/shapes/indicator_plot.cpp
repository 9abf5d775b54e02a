#include "ui/shapes/indicator_plot.h"

#include "compute/response/bands.h"
#include "ui/plots/key_mark.h"
#include "ui/plots/trace_line.h"
#include "ui/style/text.h"

namespace pagefit {

IndicatorPlot::IndicatorPlot(Document& document) : Plot(document, "Mode indicator (CMIF)", "mode_indicator")
{
    setMinimumHeight(11 * em());
}

void IndicatorPlot::setModel(std::shared_ptr<const Solution> fitted)
{
    m_fitted = std::move(fitted);
    refresh();
}

void IndicatorPlot::rebuild()
{
    // The rest lie in the noise.
    constexpr std::size_t mostCurves = 3;
    const Response& response = m_fitted->response;
    const ShapeResults& results = *m_fitted->shapes;
    const std::size_t count = results.indicator.size() / response.hertz.size();
    linkPageAxis(xAxis);
    for (const ModeShape& mode : results.shapes.modes)
        if (mode.physical)
            new KeyMark(axisRect(), mode.frequency / m_fitted->dataset->hertzPerKey, theme().greyed);
    Extent range;
    QList<LegendEntry> entries;
    for (const bool ofModel : {false, true})
        for (std::size_t index = 0; index < std::min(count, mostCurves); ++index) {
            const auto trace = std::make_shared<const Trace>(
                m_fitted->dataset->axis,
                [&](std::size_t line) {
                    const bool known = !ofModel || m_fitted->model->band.holds(response.hertz[line]);
                    return known ? toDecibels((ofModel ? results.modelIndicator
                                                       : results.indicator)[line * count + index])
                                 : NAN;
                },
                response.usable);
            const QString name = "singular value " + countText(index + 1);
            TraceLine* drawn = addTrace(axisRect(), trace, (ofModel ? "model's " : "") + name + " (dB)",
                                        ofModel ? withAlpha(theme().text, 0.7) : theme().series(index));
            if (ofModel)
                continue;
            drawn->widen();
            range.include(trace->finiteExtent(Trace::Part::Excited));
            entries.append({name, theme().series(index)});
        }
    entries.append({"model", theme().text, LegendEntry::Shape::Line});
    setLegend(entries);
    yAxis->setLabel("dB");
    yAxis->ticker()->setTickCount(3);
    constexpr double deepest = 50;
    setHome(yAxis, {std::max(range.low, range.high - deepest), range.high});
}

void IndicatorPlot::pick(const QCPAxisRect& panel, QPointF at)
{
    document().view().selectPage(pageUnder(panel, at));
    Q_EMIT pageChosen();
}

} // namespace pagefit
