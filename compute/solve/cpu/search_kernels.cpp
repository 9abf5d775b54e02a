#include "compute/solve/cpu/lane_kernels.h"
#include "compute/solve/cpu/run_lanes.h"
#include "compute/solve/kernel/dispatch.h"
#include "compute/solve/kernel/page_search.h"

namespace pagefit::PAGEFIT_LANES {

void searchPages(const Plan& plan, const PageArrays& pages, const SearchArrays& search)
{
    withFixedColumns<maxFixedSearchColumns>(plan.columns, [&](auto fixed) {
        runOnAllCores<LaneTeam<2>, PageSearch<LaneTeam<2>, decltype(fixed)::value>>(plan, pages, search);
    });
}

} // namespace pagefit::PAGEFIT_LANES
