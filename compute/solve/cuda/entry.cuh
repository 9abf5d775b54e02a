#pragma once

#include "compute/solve/cuda/thread_team.cuh"

#include <algorithm>
#include <type_traits>

namespace pagefit {

using SharedTeam = ThreadTeam<true>;
using RealTeam = ThreadTeam<true, 1>;
using OverflowTeam = ThreadTeam<false>;

/// Only the cards made for doubles are sure to run more than 16 blocks on a multiprocessor.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
inline constexpr int mostResidentBlocks = 32;
#else
inline constexpr int mostResidentBlocks = 16;
#endif

/// `overflow` holds a workspace for each team of the launch, where shared memory does not.
template <class Team, class Kernel, class Results>
PAGEFIT_KERNEL void runTeam(const Plan& plan, const PageArrays& pages, const Results& results,
                            double* overflow)
{
    extern __shared__ double2 shared[];
    const std::size_t teamsBefore = blockIdx.x * over(blockDim.x, plan.order.threads());
    Team team(plan, pages,
              !std::is_same_v<Team, OverflowTeam> ? reinterpret_cast<double*>(shared)
                                                  : overflow + teamsBefore * plan.size);
    Kernel(team, plan, pages, results).run();
}

} // namespace pagefit

/// Defines a kernel that launcher.cpp finds by its name. It gets the registers with which `leastBlocks` of
/// `mostThreads` run at once.
#define PAGEFIT_ENTRY(name, mostThreads, leastBlocks, Results, Team, ...)                                    \
    extern "C" __global__ void __launch_bounds__(mostThreads,                                                \
                                                 std::min<int>(leastBlocks, +mostResidentBlocks))            \
        name(Plan plan, PageArrays pages, Results results, double* overflow)                                 \
    {                                                                                                        \
        runTeam<Team, __VA_ARGS__>(plan, pages, results, overflow);                                          \
    }
