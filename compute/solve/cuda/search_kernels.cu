#include "compute/solve/cuda/entry.cuh"
#include "compute/solve/kernel/page_search.h"

namespace pagefit {

static_assert(maxFixedSearchColumns == 3);
PAGEFIT_ENTRY(search0, maxTeamThreads, 2, SearchArrays, SharedTeam, PageSearch<SharedTeam, 0>)
PAGEFIT_ENTRY(search1, maxTeamThreads, 2, SearchArrays, SharedTeam, PageSearch<SharedTeam, 1>)
PAGEFIT_ENTRY(search2, maxTeamThreads, 2, SearchArrays, SharedTeam, PageSearch<SharedTeam, 2>)
PAGEFIT_ENTRY(search3, maxTeamThreads, 2, SearchArrays, SharedTeam, PageSearch<SharedTeam, 3>)
PAGEFIT_ENTRY(searchInOverflow, maxTeamThreads, 2, SearchArrays, OverflowTeam, PageSearch<OverflowTeam, 0>)

} // namespace pagefit
