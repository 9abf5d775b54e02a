#include "compute/solve/cuda/entry.cuh"
#include "compute/solve/cuda/warp_team.cuh"
#include "compute/solve/kernel/small_fit.h"

namespace pagefit {

static_assert(maxSmallColumns == 6);
PAGEFIT_ENTRY(smallFit1, warpThreads, 20, FitArrays, WarpTeam<2>, SmallFit<WarpTeam<2>, 1>)
PAGEFIT_ENTRY(smallFit2, warpThreads, 16, FitArrays, WarpTeam<2>, SmallFit<WarpTeam<2>, 2>)
PAGEFIT_ENTRY(smallFit3, warpThreads, 12, FitArrays, WarpTeam<2>, SmallFit<WarpTeam<2>, 3>)
PAGEFIT_ENTRY(smallFit4, warpThreads, 12, FitArrays, WarpTeam<2>, SmallFit<WarpTeam<2>, 4>)
PAGEFIT_ENTRY(smallFit5, warpThreads, 8, FitArrays, WarpTeam<2>, SmallFit<WarpTeam<2>, 5>)
PAGEFIT_ENTRY(smallFit6, warpThreads, 8, FitArrays, WarpTeam<2>, SmallFit<WarpTeam<2>, 6>)
PAGEFIT_ENTRY(smallFitReal1, warpThreads, 28, FitArrays, WarpTeam<1>, SmallFit<WarpTeam<1>, 1>)
PAGEFIT_ENTRY(smallFitReal2, warpThreads, 24, FitArrays, WarpTeam<1>, SmallFit<WarpTeam<1>, 2>)
PAGEFIT_ENTRY(smallFitReal3, warpThreads, 20, FitArrays, WarpTeam<1>, SmallFit<WarpTeam<1>, 3>)
PAGEFIT_ENTRY(smallFitReal4, warpThreads, 16, FitArrays, WarpTeam<1>, SmallFit<WarpTeam<1>, 4>)
PAGEFIT_ENTRY(smallFitReal5, warpThreads, 16, FitArrays, WarpTeam<1>, SmallFit<WarpTeam<1>, 5>)
PAGEFIT_ENTRY(smallFitReal6, warpThreads, 12, FitArrays, WarpTeam<1>, SmallFit<WarpTeam<1>, 6>)

} // namespace pagefit
