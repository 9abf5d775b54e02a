#include "compute/solve/cuda/entry.cuh"
#include "compute/solve/kernel/page_fit.h"
#include "compute/solve/kernel/staged_rows.h"

namespace pagefit {

// A team with hundreds of outputs can be of twice the usual size.
static_assert(maxFixedColumns == 8);
PAGEFIT_ENTRY(pageFit1, 3 * maxTeamThreads, 1, FitArrays, SharedTeam, PageFit<StagedRows<SharedTeam, 1>>)
PAGEFIT_ENTRY(pageFit2, 2 * maxTeamThreads, 1, FitArrays, SharedTeam, PageFit<StagedRows<SharedTeam, 2>>)
PAGEFIT_ENTRY(pageFit3, 2 * maxTeamThreads, 1, FitArrays, SharedTeam, PageFit<StagedRows<SharedTeam, 3>>)
PAGEFIT_ENTRY(pageFit4, 2 * maxTeamThreads, 1, FitArrays, SharedTeam, PageFit<StagedRows<SharedTeam, 4>>)
PAGEFIT_ENTRY(pageFit5, 2 * maxTeamThreads, 1, FitArrays, SharedTeam, PageFit<StagedRows<SharedTeam, 5>>)
PAGEFIT_ENTRY(pageFit6, 2 * maxTeamThreads, 1, FitArrays, SharedTeam, PageFit<StagedRows<SharedTeam, 6>>)
PAGEFIT_ENTRY(pageFit7, 2 * maxTeamThreads, 1, FitArrays, SharedTeam, PageFit<StagedRows<SharedTeam, 7>>)
PAGEFIT_ENTRY(pageFit8, 2 * maxTeamThreads, 1, FitArrays, SharedTeam, PageFit<StagedRows<SharedTeam, 8>>)

} // namespace pagefit
