#pragma once

#include "compute/solve/cuda/integers.cuh"
#include "compute/solve/cuda/widening.cuh"
#include "compute/solve/kernel/arrays.h"
#include "compute/solve/kernel/plan.h"

// A card without clusters of its own would call into the driver for a copy that might go to one.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#define PAGEFIT_BULK_TARGET "shared::cta"
#else
#define PAGEFIT_BULK_TARGET "shared::cluster"
#endif

namespace pagefit {

/// The pages that a block of threads works on. Workspaces beyond the last page repeat it.
struct BlockOfPages {
    const Plan& plan;
    const PageArrays& arrays;
    int teams;
    double* workspaces;

    /// planLaunches() keeps these within 32 bits, which spares registers.
    PAGEFIT_KERNEL int pages() const { return static_cast<int>(arrays.pages); }
    PAGEFIT_KERNEL int firstPage() const { return blockIdx.x * teams; }
    PAGEFIT_KERNEL int lastTeam() const { return min(pages() - firstPage(), teams) - 1; }
};

/// Copies rows of [A B] to the workspaces of a block's teams, in the quickest way that the card has.
template <bool ToSharedMemory, class Value>
class Stager {
public:
    /// The whole block calls it, and has the rows on return. Without `withInputs` it copies only B.
    PAGEFIT_KERNEL void stage(const BlockOfPages& block, int firstRow, int rows, bool withInputs)
    {
        const Matrices& a = block.arrays.a;
        const Matrices& b = block.arrays.b;
        const int n = block.plan.columns;
#if __CUDA_ARCH__ >= 900
        const auto inOnePiece = [](const Matrices& side) {
            return side.element == Element::Complex128 && side.rowStep == sizeof(Value);
        };
        if (ToSharedMemory && parts == 2 && rows >= leastBulkRows && inOnePiece(a) && inOnePiece(b)) {
            stageInBulk(block, firstRow, rows, withInputs ? 0 : n);
            return;
        }
#endif
        if (withInputs)
            stageValues(block, a, 0, n, firstRow, rows);
        stageValues(block, b, n, block.plan.outputs, firstRow, rows);
        if constexpr (inFlight) {
            finishCopies();
            if (needsWidening<Value>(a.element) || needsWidening<Value>(b.element))
                widenColumns(block, withInputs ? 0 : n);
        }
        __syncthreads();
    }

private:
    static constexpr int parts = sizeof(Value) / sizeof(double);
    static constexpr int leastTeamOnItsOwn = 8;
    static constexpr bool inFlight = ToSharedMemory && copiesInFlight;

#if __CUDA_ARCH__ >= 900
    /// The copy engine takes a column for one instruction, and counts the bytes that arrive.
    PAGEFIT_KERNEL void stageInBulk(const BlockOfPages& block, int firstRow, int rows, int firstColumn)
    {
        const unsigned arrivals = sharedAddress(block.workspaces + block.plan.size - 1);
        const int n = block.plan.columns;
        const int vectors = n + block.plan.outputs - firstColumn;
        if (threadIdx.x == 0 && m_copies == 0)
            asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(arrivals) : "memory");
        // What the threads wrote must land before the engine writes.
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        __syncthreads();
        if (threadIdx.x == 0)
            asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(arrivals),
                         "r"(block.teams * vectors * rows * 16)
                         : "memory");
        // From the first pass's last block on, rows are seldom fetched again, and must not crowd the cache.
        std::uint64_t policy = 0;
        if (static_cast<int>(m_copies + 1) * block.plan.order.blockRows >= block.plan.rows)
            asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
        else
            asm("createpolicy.fractional.L2::evict_unchanged.b64 %0;" : "=l"(policy));
        // A warp issues its copies one after another, so neighbouring columns go to different warps.
        const int warps = blockDim.x / warpThreads;
#pragma unroll 1
        for (int index = threadIdx.x % warpThreads * warps + threadIdx.x / warpThreads;
             index < block.teams * vectors; index += blockDim.x) {
            const int team = quotient(index, vectors);
            const int j = firstColumn + index - team * vectors;
            const unsigned page = min(block.firstPage() + team, block.pages() - 1);
            const char* column =
                j < n ? block.arrays.a.at(page, firstRow, j) : block.arrays.b.at(page, firstRow, j - n);
            const unsigned target =
                sharedAddress(block.workspaces + team * block.plan.size + 2 * j * block.plan.stride);
            asm volatile("cp.async.bulk." PAGEFIT_BULK_TARGET
                         ".global.mbarrier::complete_tx::bytes.L2::cache_hint "
                         "[%0], [%1], %2, [%3], %4;" ::"r"(target),
                         "l"(column), "r"(rows * 16), "r"(arrivals), "l"(policy)
                         : "memory");
        }
        for (unsigned arrived = 0; arrived == 0;)
            asm volatile("{ .reg .pred done; mbarrier.try_wait.parity.shared.b64 done, [%1], %2; selp.u32 "
                         "%0, 1, 0, done; }"
                         : "=r"(arrived)
                         : "r"(arrivals), "r"(m_copies % 2)
                         : "memory");
        ++m_copies;
    }
#endif

    /// The padding between the columns is taken along, which spares finding it.
    PAGEFIT_KERNEL static void widenColumns(const BlockOfPages& block, int firstColumn)
    {
        __syncthreads();
        const Plan& plan = block.plan;
        const int size = plan.order.threads();
        const int team = quotient(threadIdx.x, size);
        const int member = threadIdx.x - team * size;
        Value* const values = reinterpret_cast<Value*>(block.workspaces + team * plan.size) + member;
        const int all = plan.columns + plan.outputs;
        const bool alike = block.arrays.a.element == block.arrays.b.element;
#pragma unroll 1
        for (int from = team < block.teams ? firstColumn : all; from < all;) {
            const bool inputs = from == 0 && !alike;
            const int end = inputs ? plan.columns : all;
            widenInPlace(values + from * plan.stride, size, (end - from) * plan.stride - member,
                         inputs ? block.arrays.a.element : block.arrays.b.element);
            from = end;
        }
    }

    /// Each team takes the runs of its own page. Small ones would each fetch scraps, so all of them take one
    /// whole page after another.
    PAGEFIT_KERNEL static void stageValues(const BlockOfPages& block, const Matrices& matrices,
                                           int firstColumn, int columns, int firstRow, int rows)
    {
        const Runs runs = Runs::of(matrices, rows, columns, 1, block.plan.stride);
        const int size = block.plan.order.threads();
        const int team = quotient(threadIdx.x, size);
        const bool together =
            ToSharedMemory && size < leastTeamOnItsOwn && block.lastTeam() == block.teams - 1;
        if (!together && team >= block.teams)
            return;
        const int own = together ? 0 : team;
        const int teamStride = block.plan.size / parts;
        const char* const source =
            matrices.at(static_cast<unsigned>(block.firstPage() + min(own, block.lastTeam())), firstRow, 0);
        Value* const target =
            reinterpret_cast<Value*>(block.workspaces) + (own * teamStride + firstColumn * block.plan.stride);
        const int stride = together ? teamStride : runs.runStride;
        const std::ptrdiff_t step = together ? matrices.pageStep : runs.runStep;
        const int count = together ? block.teams : runs.count;
        dealPlaces(together ? rows * columns : runs.length, threadIdx.x - own * size,
                   together ? warpThreads : size, [&](int place, int first, int every) {
                       const int run = together ? quotient(place, runs.length) : 0;
                       place -= run * runs.length;
                       const CopySeries<Value> series{
                           target + (first * stride + run * runs.runStride + place * runs.valueStride),
                           every * stride, (count - first) * stride,
                           source + first * step + run * runs.runStep + place * runs.valueStep, every * step};
                       if constexpr (inFlight)
                           series.start(matrices.element, runs.valueStride != 1);
                       else
                           series.copy(matrices.element);
                   });
    }

    [[maybe_unused]] unsigned m_copies = 0;
};

} // namespace pagefit
