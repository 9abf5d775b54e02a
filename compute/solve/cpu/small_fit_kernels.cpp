#include "compute/solve/cpu/lane_kernels.h"
#include "compute/solve/cpu/run_lanes.h"
#include "compute/solve/kernel/dispatch.h"
#include "compute/solve/kernel/small_fit.h"

namespace pagefit::PAGEFIT_LANES {

void fitSmallPages(const Plan& plan, const PageArrays& pages, const FitArrays& results)
{
    withFixedColumns<maxSmallColumns>(plan.columns, [&](auto fixed) {
        if constexpr (decltype(fixed)::value > 0)
            runOnAllCores<SmallFit<LaneTeam, decltype(fixed)::value>>(plan, pages, results);
    });
}

} // namespace pagefit::PAGEFIT_LANES
