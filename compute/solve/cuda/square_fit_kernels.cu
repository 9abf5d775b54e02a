#include "compute/solve/cuda/entry.cuh"
#include "compute/solve/cuda/warp_team.cuh"
#include "compute/solve/kernel/square_fit.h"

namespace pagefit {

// Each also takes pages with one column less, which halves the time to compile them.
static_assert(maxSmallColumns == 6 && maxSquareColumns == 20);
PAGEFIT_ENTRY(squareFit8, warpThreads, 16, FitArrays, WarpTeam<2>, SquareFit<WarpTeam<2>, 8>)
PAGEFIT_ENTRY(squareFit10, warpThreads, 16, FitArrays, WarpTeam<2>, SquareFit<WarpTeam<2>, 10>)
PAGEFIT_ENTRY(squareFit12, warpThreads, 12, FitArrays, WarpTeam<2>, SquareFit<WarpTeam<2>, 12>)
PAGEFIT_ENTRY(squareFit14, warpThreads, 12, FitArrays, WarpTeam<2>, SquareFit<WarpTeam<2>, 14>)
PAGEFIT_ENTRY(squareFit16, warpThreads, 12, FitArrays, WarpTeam<2>, SquareFit<WarpTeam<2>, 16>)
PAGEFIT_ENTRY(squareFit18, warpThreads, 12, FitArrays, WarpTeam<2>, SquareFit<WarpTeam<2>, 18>)
PAGEFIT_ENTRY(squareFit20, warpThreads, 12, FitArrays, WarpTeam<2>, SquareFit<WarpTeam<2>, 20>)
PAGEFIT_ENTRY(squareFitReal8, warpThreads, 24, FitArrays, WarpTeam<1>, SquareFit<WarpTeam<1>, 8>)
PAGEFIT_ENTRY(squareFitReal10, warpThreads, 24, FitArrays, WarpTeam<1>, SquareFit<WarpTeam<1>, 10>)
PAGEFIT_ENTRY(squareFitReal12, warpThreads, 24, FitArrays, WarpTeam<1>, SquareFit<WarpTeam<1>, 12>)
PAGEFIT_ENTRY(squareFitReal14, warpThreads, 20, FitArrays, WarpTeam<1>, SquareFit<WarpTeam<1>, 14>)
PAGEFIT_ENTRY(squareFitReal16, warpThreads, 20, FitArrays, WarpTeam<1>, SquareFit<WarpTeam<1>, 16>)
PAGEFIT_ENTRY(squareFitReal18, warpThreads, 16, FitArrays, WarpTeam<1>, SquareFit<WarpTeam<1>, 18>)
PAGEFIT_ENTRY(squareFitReal20, warpThreads, 16, FitArrays, WarpTeam<1>, SquareFit<WarpTeam<1>, 20>)

} // namespace pagefit
