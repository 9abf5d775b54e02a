#include "compute/solve/cpu/lane_kernels.h"
#include "compute/solve/cpu/run_lanes.h"
#include "compute/solve/kernel/page_fit.h"
#include "compute/solve/kernel/wide_fit.h"

namespace pagefit::PAGEFIT_LANES {

void fitPages(const Plan& plan, const PageArrays& pages, const FitArrays& results)
{
    if (plan.family == KernelFamily::SmallFit)
        fitSmallPages(plan, pages, results);
    else if (plan.family == KernelFamily::WideFit)
        runOnAllCores<WideFit<LaneTeam>>(plan, pages, results);
    else if (plan.family == KernelFamily::TallFit)
        fitTallPages(plan, pages, results);
    else
        runOnAllCores<PageFit<LaneTeam, 0>>(plan, pages, results);
}

} // namespace pagefit::PAGEFIT_LANES
