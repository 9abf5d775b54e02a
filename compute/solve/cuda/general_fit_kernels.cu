#include "compute/solve/cuda/entry.cuh"
#include "compute/solve/kernel/page_fit.h"
#include "compute/solve/kernel/wide_fit.h"

namespace pagefit {

PAGEFIT_ENTRY(pageFit0, maxTeamThreads, FitArrays, SharedTeam, PageFit<SharedTeam, 0>)
PAGEFIT_ENTRY(pageFitInOverflow, maxTeamThreads, FitArrays, OverflowTeam, PageFit<OverflowTeam, 0>)
PAGEFIT_ENTRY(wideFit0, maxTeamThreads, FitArrays, SharedTeam, WideFit<SharedTeam>)
PAGEFIT_ENTRY(wideFitInOverflow, maxTeamThreads, FitArrays, OverflowTeam, WideFit<OverflowTeam>)

} // namespace pagefit
