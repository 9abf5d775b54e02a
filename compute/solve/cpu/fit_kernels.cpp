#include "compute/solve/cpu/lane_kernels.h"
#include "compute/solve/cpu/run_lanes.h"
#include "compute/solve/kernel/page_fit.h"
#include "compute/solve/kernel/square_fit.h"
#include "compute/solve/kernel/staged_rows.h"
#include "compute/solve/kernel/wide_fit.h"

namespace pagefit::PAGEFIT_LANES {

void fitPages(const Plan& plan, const PageArrays& pages, const FitArrays& results)
{
    if (plan.family == KernelFamily::SmallFit)
        fitSmallPages(plan, pages, results);
    else if (plan.family == KernelFamily::SquareFit && plan.parts == 1)
        runOnAllCores<LaneTeam<1>, SquareFit<LaneTeam<1>, 0>>(plan, pages, results);
    else if (plan.family == KernelFamily::SquareFit)
        runOnAllCores<LaneTeam<2>, SquareFit<LaneTeam<2>, 0>>(plan, pages, results);
    else if (plan.family == KernelFamily::WideFit)
        runOnAllCores<LaneTeam<2>, WideFit<LaneTeam<2>>>(plan, pages, results);
    else if (plan.family == KernelFamily::TallFit)
        fitTallPages(plan, pages, results);
    else if (plan.family == KernelFamily::TiledFit)
        fitTiledPages(plan, pages, results);
    else if (plan.parts == 1)
        runOnAllCores<LaneTeam<1>, PageFit<StagedRows<LaneTeam<1>, 0>>>(plan, pages, results);
    else
        runOnAllCores<LaneTeam<2>, PageFit<StagedRows<LaneTeam<2>, 0>>>(plan, pages, results);
}

} // namespace pagefit::PAGEFIT_LANES
