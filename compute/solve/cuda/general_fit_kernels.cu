#include "compute/solve/cuda/entry.cuh"
#include "compute/solve/cuda/tensor_rows.cuh"
#include "compute/solve/kernel/page_fit.h"
#include "compute/solve/kernel/staged_rows.h"
#include "compute/solve/kernel/wide_fit.h"

namespace pagefit {

PAGEFIT_ENTRY(pageFit0, maxTeamThreads, 2, FitArrays, SharedTeam, PageFit<StagedRows<SharedTeam, 0>>)
// No team has 320 threads. The bound only yields 96 registers, with which this kernel is quickest.
PAGEFIT_ENTRY(pageFitReal0, 320, 2, FitArrays, RealTeam, PageFit<StagedRows<RealTeam, 0>>)
PAGEFIT_ENTRY(pageFitOnTensors, maxTeamThreads, 2, FitArrays, SharedTeam, PageFit<TensorRows<SharedTeam>>)
PAGEFIT_ENTRY(pageFitRealOnTensors, maxTeamThreads, 3, FitArrays, RealTeam, PageFit<TensorRows<RealTeam>>)
PAGEFIT_ENTRY(pageFitInOverflow, maxTeamThreads, 2, FitArrays, OverflowTeam,
              PageFit<StagedRows<OverflowTeam, 0>>)
PAGEFIT_ENTRY(wideFit0, maxTeamThreads, 2, FitArrays, SharedTeam, WideFit<SharedTeam>)
PAGEFIT_ENTRY(wideFitInOverflow, maxTeamThreads, 2, FitArrays, OverflowTeam, WideFit<OverflowTeam>)

} // namespace pagefit
