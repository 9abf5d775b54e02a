#include "compute/solve/cuda/entry.cuh"
#include "compute/solve/kernel/page_fit.h"
#include "compute/solve/kernel/wide_fit.h"

namespace pagefit {

PAGEFIT_ENTRY(pageFit0, maxTeamThreads, 2, FitArrays, SharedTeam, PageFit<SharedTeam, 0>)
// No team has 320 threads. The bound only yields 96 registers, with which this kernel is quickest.
PAGEFIT_ENTRY(pageFitReal, 320, 2, FitArrays, RealTeam, PageFit<RealTeam, 0>)
PAGEFIT_ENTRY(pageFitEliminating, maxTeamThreads, 2, FitArrays, EliminatingTeam, PageFit<EliminatingTeam, 0>)
PAGEFIT_ENTRY(pageFitInOverflow, maxTeamThreads, 2, FitArrays, OverflowTeam, PageFit<OverflowTeam, 0>)
PAGEFIT_ENTRY(wideFit0, maxTeamThreads, 2, FitArrays, SharedTeam, WideFit<SharedTeam>)
PAGEFIT_ENTRY(wideFitInOverflow, maxTeamThreads, 2, FitArrays, OverflowTeam, WideFit<OverflowTeam>)

} // namespace pagefit
