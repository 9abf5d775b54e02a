#include "compute/solve/cuda/entry.cuh"
#include "compute/solve/kernel/small_fit.h"

namespace pagefit {

static_assert(maxSmallColumns == 6);
PAGEFIT_ENTRY(smallFit1, warpThreads, 20, FitArrays, SharedTeam, SmallFit<SharedTeam, 1>)
PAGEFIT_ENTRY(smallFit2, warpThreads, 16, FitArrays, SharedTeam, SmallFit<SharedTeam, 2>)
PAGEFIT_ENTRY(smallFit3, warpThreads, 12, FitArrays, SharedTeam, SmallFit<SharedTeam, 3>)
PAGEFIT_ENTRY(smallFit4, warpThreads, 12, FitArrays, SharedTeam, SmallFit<SharedTeam, 4>)
PAGEFIT_ENTRY(smallFit5, warpThreads, 8, FitArrays, SharedTeam, SmallFit<SharedTeam, 5>)
PAGEFIT_ENTRY(smallFit6, warpThreads, 8, FitArrays, SharedTeam, SmallFit<SharedTeam, 6>)

} // namespace pagefit
