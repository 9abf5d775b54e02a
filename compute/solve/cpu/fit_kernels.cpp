#include "compute/solve/cpu/kernels.h"
#include "compute/solve/cpu/run_lanes.h"
#include "compute/solve/kernel/page_fit.h"
#include "compute/solve/kernel/wide_fit.h"

namespace pagefit {

void fitOnCpu(const Plan& plan, const PageArrays& pages, const FitArrays& results)
{
    if (plan.family == KernelFamily::SmallFit)
        fitSmallPagesOnCpu(plan, pages, results);
    else if (plan.family == KernelFamily::WideFit)
        runOnAllCores<WideFit<LaneTeam>>(plan, pages, results);
    else if (plan.family == KernelFamily::TallFit)
        fitTallPagesOnCpu(plan, pages, results);
    else
        runOnAllCores<PageFit<LaneTeam, 0>>(plan, pages, results);
}

} // namespace pagefit
