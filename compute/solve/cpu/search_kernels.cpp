#include "compute/solve/cpu/lane_kernels.h"
#include "compute/solve/cpu/page_team.h"
#include "compute/solve/cpu/run_lanes.h"
#include "compute/solve/kernel/dispatch.h"
#include "compute/solve/kernel/page_search.h"

namespace pagefit::PAGEFIT_LANES {

void searchPages(const Plan& plan, const PageArrays& pages, const SearchArrays& search)
{
    // Most lanes would only repeat the last page.
    if (pages.pages <= laneCount / 2) {
        parallelFor(pages.pages, 1, [&](std::size_t begin, std::size_t end) {
            const LaneWorkspace workspace(plan.size);
            for (std::size_t page = begin; page < end; ++page) {
                PageTeam team(plan, pages, page, workspace.as<double>());
                PageSearch<PageTeam, 0>(team, plan, pages, search).run();
            }
        });
        return;
    }
    withFixedColumns<maxFixedSearchColumns>(plan.columns, [&](auto fixed) {
        runOnAllCores<LaneTeam<2>, PageSearch<LaneTeam<2>, decltype(fixed)::value>>(plan, pages, search);
    });
}

} // namespace pagefit::PAGEFIT_LANES
