#pragma once

#include "compute/solve/cuda/thread_team.cuh"

#include <type_traits>

namespace pagefit {

using SharedTeam = ThreadTeam<true>;
using OverflowTeam = ThreadTeam<false>;

/// `overflow` holds a workspace for each team of the launch, where shared memory does not.
template <class Team, class Kernel, class Results>
PAGEFIT_KERNEL void runTeam(const Plan& plan, const PageArrays& pages, const Results& results,
                            double* overflow)
{
    extern __shared__ double2 shared[];
    const std::size_t teamsBefore = blockIdx.x * (blockDim.x / (plan.order.chains * plan.order.groups));
    Team team(plan, pages,
              std::is_same_v<Team, SharedTeam> ? reinterpret_cast<double*>(shared)
                                               : overflow + teamsBefore * plan.size);
    Kernel(team, plan, pages, results).run();
}

} // namespace pagefit

/// Defines a kernel that launcher.cpp finds by its name. Shared memory limits how many blocks run at once, so
/// a block of one warp may have all the registers it wants.
#define PAGEFIT_ENTRY(name, mostThreads, Results, Team, ...)                                                 \
    extern "C" __global__ void __launch_bounds__(mostThreads, 2)                                             \
        name(Plan plan, PageArrays pages, Results results, double* overflow)                                 \
    {                                                                                                        \
        runTeam<Team, __VA_ARGS__>(plan, pages, results, overflow);                                          \
    }
