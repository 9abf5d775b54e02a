#pragma once

#include "compute/solve/cuda/kernels.h"
#include "compute/solve/cuda/thread_team.cuh"

#include <algorithm>
#include <mutex>

namespace pagefit {

inline constexpr int maxTeamThreads = 256;

using SharedTeam = ThreadTeam<true>;
using OverflowTeam = ThreadTeam<false>;

/// Shared memory limits how many blocks run at once, so a block of one warp may have all the registers it
/// wants.
template <class Kernel, int MostThreads, class Results>
__global__ void __launch_bounds__(MostThreads, 2)
    runInSharedMemory(Plan plan, PageArrays pages, Results results)
{
    extern __shared__ double2 shared[];
    SharedTeam team(plan, pages, blockIdx.x, reinterpret_cast<double*>(shared));
    Kernel(team, plan, pages, results).run();
}

template <class Kernel, class Results>
__global__ void __launch_bounds__(maxTeamThreads, 2)
    runInOverflow(Plan plan, PageArrays pages, Results results, std::size_t firstBlock, double* memory,
                  std::size_t perBlock)
{
    OverflowTeam team(plan, pages, firstBlock + blockIdx.x, memory + blockIdx.x * perBlock);
    Kernel(team, plan, pages, results).run();
}

/// How the pages of a launch are spread over blocks.
struct Grid {
    unsigned threads;
    std::size_t blocks;
    std::size_t doublesPerBlock;

    Grid(const Plan& plan, std::size_t pages)
    {
        const int team = plan.order.chains * plan.order.groups;
        threads = static_cast<unsigned>(std::max(team, warpThreads));
        const std::size_t teams = threads / team;
        blocks = (pages + teams - 1) / teams;
        doublesPerBlock = teams * plan.size;
    }

    [[nodiscard]] bool fitsSharedMemory() const
    {
        return doublesPerBlock * sizeof(double) <= sharedMemoryLimit();
    }

    static std::size_t sharedMemoryLimit()
    {
        static const std::size_t limit = [] {
            int usual = 0;
            int onRequest = 0;
            checkCuda(cudaDeviceGetAttribute(&usual, cudaDevAttrMaxSharedMemoryPerBlock, 0),
                      "query the card");
            checkCuda(cudaDeviceGetAttribute(&onRequest, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0),
                      "query the card");
            return static_cast<std::size_t>(std::max(usual, onRequest));
        }();
        return limit;
    }
};

template <class Kernel, int MostThreads = maxTeamThreads, class Results>
void launchInSharedMemory(const Plan& plan, const PageArrays& pages, const Results& results,
                          cudaStream_t stream)
{
    const auto kernel = runInSharedMemory<Kernel, MostThreads, Results>;
    static std::once_flag configured;
    std::call_once(configured, [&] {
        // Cards before compute capability 7.0 have no more to ask for.
        if (const std::size_t limit = Grid::sharedMemoryLimit(); limit > 48 * 1024)
            checkCuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                           static_cast<int>(limit)),
                      "reserve shared memory");
    });
    const Grid grid(plan, pages.pages);
    kernel<<<static_cast<unsigned>(grid.blocks), grid.threads, grid.doublesPerBlock * sizeof(double),
             stream>>>(plan, pages, results);
    checkCuda(cudaGetLastError(), "start a kernel");
}

template <class Kernel, class Results>
void launchInOverflow(const Plan& plan, const PageArrays& pages, const Results& results, LaunchPlace& place)
{
    constexpr std::size_t mostDoubles = std::size_t{32} << 20;
    const Grid grid(plan, pages.pages);
    const std::size_t step = std::clamp<std::size_t>(mostDoubles / grid.doublesPerBlock, 1, grid.blocks);
    if (place.overflow.size() < step * grid.doublesPerBlock) {
        checkCuda(cudaStreamSynchronize(place.stream), "finish a kernel");
        place.overflow = {};
        place.overflow = DeviceArray<double>(step * grid.doublesPerBlock);
    }
    for (std::size_t first = 0; first < grid.blocks; first += step) {
        const auto blocks = static_cast<unsigned>(std::min(step, grid.blocks - first));
        runInOverflow<Kernel><<<blocks, grid.threads, 0, place.stream>>>(
            plan, pages, results, first, place.overflow.data(), grid.doublesPerBlock);
        checkCuda(cudaGetLastError(), "start a kernel");
    }
}

} // namespace pagefit
