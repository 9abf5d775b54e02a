#include "compute/solve/cuda/entry.cuh"
#include "compute/solve/cuda/product_rows.cuh"
#include "compute/solve/kernel/page_fit.h"
#include "compute/solve/kernel/staged_rows.h"
#include "compute/solve/kernel/wide_fit.h"

namespace pagefit {

PAGEFIT_ENTRY(pageFit0, maxTeamThreads, 2, FitArrays, SharedTeam, PageFit<StagedRows<SharedTeam, 0>>)
// No team has more than 256 threads. Bounds of 320 and 384 only yield the 96 and 168 registers with which
// these kernels are quickest.
PAGEFIT_ENTRY(pageFitReal0, 320, 2, FitArrays, RealTeam, PageFit<StagedRows<RealTeam, 0>>)
PAGEFIT_ENTRY(pageFitOnTensors, maxTeamThreads, 2, FitArrays, SharedTeam,
              PageFit<ProductRows<SharedTeam, true>>)
PAGEFIT_ENTRY(pageFitRealOnTensors, 320, 2, FitArrays, RealTeam, PageFit<ProductRows<RealTeam, true>>)
PAGEFIT_ENTRY(pageFitByProducts, 384, 1, FitArrays, SharedTeam, PageFit<ProductRows<SharedTeam, false>>)
PAGEFIT_ENTRY(pageFitRealByProducts, maxTeamThreads, 2, FitArrays, RealTeam,
              PageFit<ProductRows<RealTeam, false>>)
PAGEFIT_ENTRY(pageFitInOverflow, maxTeamThreads, 2, FitArrays, OverflowTeam,
              PageFit<StagedRows<OverflowTeam, 0>>)
PAGEFIT_ENTRY(wideFit0, maxTeamThreads, 2, FitArrays, SharedTeam, WideFit<SharedTeam>)
PAGEFIT_ENTRY(wideFitInOverflow, maxTeamThreads, 2, FitArrays, OverflowTeam, WideFit<OverflowTeam>)

} // namespace pagefit
