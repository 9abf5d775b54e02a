#include "ui/residuals/error_map_plot.h"

#include "ui/style/text.h"

namespace pagefit {

ErrorMapPlot::ErrorMapPlot(Document& document) : MapPlot(document, "Error map: |B − AX| / rms B", "error_map")
{
}

MapPlot::Content ErrorMapPlot::contentOf(const Solution& solution) const
{
    const ResidualStatistics& relres = solution.reduced->statistics.over(document().view().cover());
    // Ordinary noise stays pale, and so does mere rounding in a fit that is exact.
    constexpr double rounding = 1e-10;
    const double typical = std::fmax(relres.median, rounding);
    Extent percent;
    for (const ResidualLine& line : solution.reduced->residuals)
        percent.include(line.trace()->finiteExtent(Trace::Part::Excited));
    const double palest = std::clamp(1.4 * percent.low / 100, typical / 6, 0.8 * typical);
    return {.values = &solution.reduced->errors(),
            .scale = {palest, std::fmax(16 * typical, std::fmin(relres.max, 1e3 * typical))},
            .quantity = "error",
            .valueText = [](double value) { return percentText(value); }};
}

QString ErrorMapPlot::emptyText() const
{
    return "After Solve: how well each experiment fits on each page.";
}

} // namespace pagefit
