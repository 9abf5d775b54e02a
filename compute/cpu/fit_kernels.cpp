#include "compute/cpu/kernels.h"
#include "compute/cpu/run_lanes.h"
#include "compute/kernel/page_fit.h"
#include "compute/kernel/wide_fit.h"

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
