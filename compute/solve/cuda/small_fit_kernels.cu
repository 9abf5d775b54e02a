#include "compute/solve/cuda/entry.cuh"
#include "compute/solve/cuda/warp_team.cuh"
#include "compute/solve/kernel/small_fit.h"

namespace pagefit {

static_assert(maxSmallColumns == 6);
PAGEFIT_ENTRY(smallFit1, warpThreads, 20, FitArrays, WarpTeam, SmallFit<WarpTeam, 1>)
PAGEFIT_ENTRY(smallFit2, warpThreads, 16, FitArrays, WarpTeam, SmallFit<WarpTeam, 2>)
PAGEFIT_ENTRY(smallFit3, warpThreads, 12, FitArrays, WarpTeam, SmallFit<WarpTeam, 3>)
PAGEFIT_ENTRY(smallFit4, warpThreads, 12, FitArrays, WarpTeam, SmallFit<WarpTeam, 4>)
PAGEFIT_ENTRY(smallFit5, warpThreads, 8, FitArrays, WarpTeam, SmallFit<WarpTeam, 5>)
PAGEFIT_ENTRY(smallFit6, warpThreads, 8, FitArrays, WarpTeam, SmallFit<WarpTeam, 6>)

} // namespace pagefit
