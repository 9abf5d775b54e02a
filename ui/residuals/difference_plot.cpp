#include "ui/residuals/difference_plot.h"

namespace pagefit {

DifferencePlot::DifferencePlot(Document& document, const Baseline& baseline)
    : StackedPlot(document, "Difference from Eigen", "difference"), m_baseline(baseline)
{
    setLogarithmic(yAxis, true);
    yAxis->setLabel("‖ΔX‖ / ‖X‖");
    connect(&baseline, &Baseline::changed, this, &Plot::refresh);
}

bool DifferencePlot::hasData() const
{
    return m_baseline.result() && m_baseline.result()->difference.pages > 0;
}

void DifferencePlot::rebuild()
{
    const FitDifference& difference = m_baseline.result()->difference;
    arrangePanel();
    const std::pair<LegendEntry, std::shared_ptr<const Trace>> lines[] = {
        {{"difference", theme().series(0)}, difference.distance},
        {{"what rounding can explain", theme().series(2)}, difference.bound}};
    Extent extent;
    for (const auto& [entry, trace] : lines) {
        addTrace(axisRect(), trace, entry.name, entry.colour);
        extent.include(trace->finiteExtent(Trace::Part::Excited, true));
        extent.include(trace->finiteExtent(Trace::Part::Unexcited, true));
    }
    extent.low = std::max(extent.low, std::numeric_limits<double>::epsilon() / 100);
    setHome(yAxis, extent);
    setLegend({lines[0].first, lines[1].first});
}

QString DifferencePlot::emptyText() const
{
    if (!document().solution())
        return {};
    if (m_baseline.result())
        return "No page has a unique answer to compare.";
    if (document().solution()->fit->solver == "eigen")
        return "Eigen made this fit. Choose another solver to compare with it.";
    if (!m_baseline.failure().isEmpty())
        return m_baseline.failure();
    return m_baseline.isPending() || document().isBusy()
               ? "Waiting for the Eigen baseline…"
               : "The baseline was cancelled. Click Solve to run it.";
}

} // namespace pagefit
