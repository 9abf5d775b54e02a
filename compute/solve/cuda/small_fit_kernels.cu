#include "compute/solve/cuda/launch.cuh"
#include "compute/solve/kernel/dispatch.h"
#include "compute/solve/kernel/small_fit.h"

namespace pagefit {

void launchSmallFit(const Plan& plan, const PageArrays& pages, const FitArrays& results, cudaStream_t stream)
{
    withFixedColumns<maxSmallColumns>(plan.columns, [&](auto fixed) {
        if constexpr (decltype(fixed)::value > 0)
            launchInSharedMemory<SmallFit<SharedTeam, decltype(fixed)::value>, warpThreads>(plan, pages,
                                                                                            results, stream);
    });
}

} // namespace pagefit
