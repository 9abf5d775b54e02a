#pragma once

#include "compute/solve/card_limits.h"
#include "compute/solve/cuda/streamed_chunk.cuh"
#include "compute/solve/cuda/thread_chunk.cuh"

namespace pagefit {

/// What all threads of a block know alike. It lies in shared memory, since the products need the registers.
struct TeamState {
    Plan plan;
    PageArrays page;
    FitArrays results;
    double* spare;
    double* whitened;
    double* workspace;
    double* block;
    Mailbox* mailbox;
    int posted; ///< jobs so far
};
static_assert(sizeof(TeamState) <= Crews::stateSize * sizeof(double));

/// What dealChunks() and streamChunks() need of a Team.
template <int Parts>
struct StreamingTeam {
    using Real = double;
    using Mask = bool;
    static constexpr int parts = Parts;

    double* workspace;
    double* spare;
};

/// A team's share of a pass, a column of a chunk to each thread. Tells whether a row may dominate.
template <int Parts, class Part>
__device__ __noinline__ bool dealChunks(const TeamState& state, Task task, int member, int members)
{
    StreamingTeam<Parts> team{state.workspace, state.spare};
    const TileWork<StreamingTeam<Parts>> work{{{{team, state.plan}}, state.page}};
    const int first = work.firstColumn(task);
    const int columns = work.endColumn(task) - first;
    bool suspect = false;
    // These are the chunks that TileWork would give the team.
#pragma unroll 1
    for (int item = threadIdx.x, chunk = 0; (chunk = member + item / columns * members) < state.plan.chunks;
         item += blockDim.x) {
        const int j = first + item % columns;
        const auto totals = work.totalsOfChunk(chunk);
        if (j == first)
            *totals.key = 0;
        const auto sumBy = [&](const auto& own) {
            if (task < Task::Residuals)
                own.template sum<false>(j, totals, false);
            else if (own.template sum<true>(j, totals, task == Task::Leverages && j == first) >
                     work.harmlessRowSquare())
                suspect = true;
        };
        static_assert(maxThreadColumns == 6);
        if (work.n() <= 2)
            sumBy(ThreadChunk<decltype(work), Part, 2>{work, chunk});
        else if (work.n() <= 4)
            sumBy(ThreadChunk<decltype(work), Part, 4>{work, chunk});
        else
            sumBy(ThreadChunk<decltype(work), Part, 6>{work, chunk});
    }
    return suspect;
}

/// A team's share of a pass, a chunk or one of its tiles to each warp. Tells whether a row may dominate.
template <int Parts, class Part>
__device__ __noinline__ bool streamChunks(const TeamState& state, Task task, int member, int members)
{
    StreamingTeam<Parts> team{state.workspace, state.spare};
    const Plan& plan = state.plan;
    const TileWork<StreamingTeam<Parts>> work{{{{team, plan}}, state.page}};
    const auto chunkOf = [&](int chunk) {
        const auto totals = work.totalsOfChunk(chunk);
        return StreamedChunk<Parts, Part>{state.page.a,
                                          state.page.b,
                                          plan.columns,
                                          plan.outputs,
                                          chunk * plan.order.chunkRows,
                                          work.endOfChunk(chunk),
                                          plan.order.blockRows,
                                          &totals.matrix->re,
                                          plan.factorStride,
                                          totals.squares};
    };
    const auto clearKey = [&](int chunk) {
        if (threadIdx.x % warpThreads == 0)
            *work.totalsOfChunk(chunk).key = 0;
    };
    const int warp = threadIdx.x / warpThreads;
    const int warps = blockDim.x / warpThreads;
    if (task != Task::Gram) {
        const bool seeks = task == Task::Leverages;
        const double harmless = seeks ? work.harmlessRowSquare() : 0;
        bool suspect = false;
        // These are the chunks that TileWork would give the team.
#pragma unroll 1
        for (int chunk = member + warp * members; chunk < plan.chunks; chunk += warps * members) {
            clearKey(chunk);
            suspect = chunkOf(chunk).sumResiduals(&work.solution(0, 0).re,
                                                  seeks ? &work.inverseSquare(0) : nullptr, harmless) ||
                      suspect;
        }
        return suspect;
    }
    // Two rows of tiles, of 32 x 16 reals or half that height, cover the upper triangle.
    static_assert(maxStagedColumns + 8 <= 2 * 32);
    constexpr int tileColumns = 16 / Parts;
    const int width = plan.columns + plan.outputs;
    const int upperTiles = (width + tileColumns - 1) / tileColumns;
    const int tiles = upperTiles + max(upperTiles - 32 / tileColumns, 0);
#pragma unroll 1
    for (int item = member * warps + warp; item < plan.chunks * tiles; item += members * warps) {
        const int chunk = item / tiles;
        const int tile = item - chunk * tiles;
        const int top = tile < upperTiles ? 0 : 32;
        const int first = top + (tile < upperTiles ? tile : tile - upperTiles) * tileColumns;
        if (tile == 0)
            clearKey(chunk);
        if (min(first + tileColumns, width) <= top + 16)
            chunkOf(chunk).template sumProducts<1>(top, first);
        else
            chunkOf(chunk).template sumProducts<2>(top, first);
    }
    return false;
}

} // namespace pagefit
