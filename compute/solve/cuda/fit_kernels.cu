#include "compute/solve/cuda/entry.cuh"
#include "compute/solve/kernel/page_fit.h"
#include "compute/solve/kernel/staged_rows.h"

namespace pagefit {

static_assert(maxFixedColumns == 8);
PAGEFIT_ENTRY(pageFit1, maxTeamThreads, 3, FitArrays, SharedTeam, PageFit<StagedRows<SharedTeam, 1>>)
PAGEFIT_ENTRY(pageFit2, maxTeamThreads, 2, FitArrays, SharedTeam, PageFit<StagedRows<SharedTeam, 2>>)
PAGEFIT_ENTRY(pageFit3, maxTeamThreads, 2, FitArrays, SharedTeam, PageFit<StagedRows<SharedTeam, 3>>)
PAGEFIT_ENTRY(pageFit4, maxTeamThreads, 2, FitArrays, SharedTeam, PageFit<StagedRows<SharedTeam, 4>>)
PAGEFIT_ENTRY(pageFit5, maxTeamThreads, 2, FitArrays, SharedTeam, PageFit<StagedRows<SharedTeam, 5>>)
PAGEFIT_ENTRY(pageFit6, maxTeamThreads, 2, FitArrays, SharedTeam, PageFit<StagedRows<SharedTeam, 6>>)
PAGEFIT_ENTRY(pageFit7, maxTeamThreads, 2, FitArrays, SharedTeam, PageFit<StagedRows<SharedTeam, 7>>)
PAGEFIT_ENTRY(pageFit8, maxTeamThreads, 2, FitArrays, SharedTeam, PageFit<StagedRows<SharedTeam, 8>>)

} // namespace pagefit
