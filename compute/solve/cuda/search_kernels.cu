#include "compute/solve/cuda/launch.cuh"
#include "compute/solve/kernel/dispatch.h"
#include "compute/solve/kernel/page_search.h"

namespace pagefit {

void launchSearch(const Plan& plan, const PageArrays& pages, const SearchArrays& search, LaunchPlace& place)
{
    if (!Grid(plan, pages.pages).fitsSharedMemory()) {
        launchInOverflow<PageSearch<OverflowTeam, 0>>(plan, pages, search, place);
        return;
    }
    withFixedColumns<3>(plan.columns, [&](auto fixed) {
        launchInSharedMemory<PageSearch<SharedTeam, decltype(fixed)::value>>(plan, pages, search,
                                                                             place.stream);
    });
}

} // namespace pagefit
