#include "compute/cpu/kernels.h"
#include "compute/cpu/run_lanes.h"
#include "compute/kernel/dispatch.h"
#include "compute/kernel/page_fit.h"
#include "compute/kernel/wide_fit.h"

namespace pagefit {

void fitOnCpu(const Plan& plan, const PageArrays& pages, const FitArrays& results)
{
    if (plan.family == KernelFamily::SmallFit) {
        fitSmallPagesOnCpu(plan, pages, results);
        return;
    }
    if (plan.family == KernelFamily::WideFit) {
        runOnAllCores<WideFit<LaneTeam>>(plan, pages, results);
        return;
    }
    // With more columns, one output's sums no longer fit in sixteen registers, and tiles are faster.
    withFixedColumns<6>(plan.columns, [&](auto fixed) {
        runOnAllCores<PageFit<LaneTeam, decltype(fixed)::value>>(plan, pages, results);
    });
}

} // namespace pagefit
