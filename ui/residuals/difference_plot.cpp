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
    Extent extent = addLogTrace(axisRect(), difference.distance, "difference", theme().series(0));
    extent.include(addLogTrace(axisRect(), difference.bound, "what rounding can explain", theme().series(2)));
    extent.low = std::max(extent.low, std::numeric_limits<double>::epsilon() / 100);
    setHome(yAxis, extent);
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
