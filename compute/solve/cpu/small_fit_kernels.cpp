#include "compute/solve/cpu/lane_kernels.h"
#include "compute/solve/cpu/run_lanes.h"
#include "compute/solve/kernel/dispatch.h"
#include "compute/solve/kernel/small_fit.h"

namespace pagefit::PAGEFIT_LANES {

void fitSmallPages(const Plan& plan, const PageArrays& pages, const FitArrays& results)
{
    withFixedColumns<maxSmallColumns>(plan.columns, [&](auto fixed) {
        constexpr int columns = std::max(decltype(fixed)::value, 1);
        if (plan.parts == 1)
            runOnAllCores<LaneTeam<1>, SmallFit<LaneTeam<1>, columns>>(plan, pages, results);
        else
            runOnAllCores<LaneTeam<2>, SmallFit<LaneTeam<2>, columns>>(plan, pages, results);
    });
}

} // namespace pagefit::PAGEFIT_LANES
