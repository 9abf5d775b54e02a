#include "compute/solve/cuda/entry.cuh"
#include "compute/solve/kernel/page_fit.h"
#include "compute/solve/kernel/staged_rows.h"

namespace pagefit {

static_assert(maxFixedColumns == 8);
PAGEFIT_ENTRY(pageFitReal1, maxTeamThreads, 3, FitArrays, RealTeam, PageFit<StagedRows<RealTeam, 1>>)
PAGEFIT_ENTRY(pageFitReal2, maxTeamThreads, 3, FitArrays, RealTeam, PageFit<StagedRows<RealTeam, 2>>)
PAGEFIT_ENTRY(pageFitReal3, maxTeamThreads, 3, FitArrays, RealTeam, PageFit<StagedRows<RealTeam, 3>>)
PAGEFIT_ENTRY(pageFitReal4, maxTeamThreads, 3, FitArrays, RealTeam, PageFit<StagedRows<RealTeam, 4>>)
PAGEFIT_ENTRY(pageFitReal5, maxTeamThreads, 3, FitArrays, RealTeam, PageFit<StagedRows<RealTeam, 5>>)
PAGEFIT_ENTRY(pageFitReal6, maxTeamThreads, 3, FitArrays, RealTeam, PageFit<StagedRows<RealTeam, 6>>)
PAGEFIT_ENTRY(pageFitReal7, maxTeamThreads, 3, FitArrays, RealTeam, PageFit<StagedRows<RealTeam, 7>>)
PAGEFIT_ENTRY(pageFitReal8, maxTeamThreads, 3, FitArrays, RealTeam, PageFit<StagedRows<RealTeam, 8>>)

} // namespace pagefit
