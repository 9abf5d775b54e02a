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

    PAGEFIT_KERNEL std::size_t firstPage() const { return std::size_t{blockIdx.x} * teams; }
    PAGEFIT_KERNEL int lastTeam() const { return min(arrays.pages - firstPage(), std::size_t(teams)) - 1; }
};

/// Copies rows of [A B] to the workspaces of a block's teams, in the quickest way that the card has.
template <bool ToSharedMemory, class Value>
class Stager {
public:
    /// The whole block calls it, and has the rows on return.
    PAGEFIT_KERNEL void stage(const BlockOfPages& block, int firstRow, int rows)
    {
#if __CUDA_ARCH__ >= 900
        const auto inOnePiece = [](const Matrices& side) {
            return side.element == Element::Complex128 && side.rowStep == sizeof(Value);
        };
        if (ToSharedMemory && parts == 2 && rows >= leastBulkRows && inOnePiece(block.arrays.a) &&
            inOnePiece(block.arrays.b)) {
            stageInBulk(block, firstRow, rows);
            return;
        }
#endif
        stageValues(block, block.arrays.a, 0, block.plan.columns, firstRow, rows);
        stageValues(block, block.arrays.b, block.plan.columns, block.plan.outputs, firstRow, rows);
        if constexpr (inFlight) {
            finishCopies();
            if (needsWidening<Value>(block.arrays.a.element) || needsWidening<Value>(block.arrays.b.element))
                widenInPlace(block, rows);
        }
        __syncthreads();
    }

private:
    static constexpr int parts = sizeof(Value) / sizeof(double);
    static constexpr int leastTeamOnItsOwn = 8;
    static constexpr bool inFlight = ToSharedMemory && copiesInFlight;

#if __CUDA_ARCH__ >= 900
    /// The copy engine takes a column for one instruction, and counts the bytes that arrive.
    PAGEFIT_KERNEL void stageInBulk(const BlockOfPages& block, int firstRow, int rows)
    {
        const unsigned arrivals = sharedAddress(block.workspaces + block.plan.size - 1);
        const int n = block.plan.columns;
        const int vectors = n + block.plan.outputs;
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
            const int j = index - team * vectors;
            const std::size_t page = min(block.firstPage() + team, block.arrays.pages - 1);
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

    PAGEFIT_KERNEL static void copy(Value* target, const char* source, Element element, bool cached)
    {
        if constexpr (inFlight)
            startCopy(target, source, element, cached);
        else
            *target = widened<Value>(source, element);
    }

    PAGEFIT_KERNEL static void widenInPlace(const BlockOfPages& block, int rows)
    {
        __syncthreads();
        const int size = block.plan.order.threads();
        const int team = quotient(threadIdx.x, size);
        Value* const values = reinterpret_cast<Value*>(block.workspaces + team * block.plan.size);
        const int count = team < block.teams ? rows * (block.plan.columns + block.plan.outputs) : 0;
#pragma unroll 2
        for (int index = threadIdx.x - team * size; index < count; index += size) {
            const int j = quotient(index, rows);
            Value& value = values[index + j * (block.plan.stride - rows)];
            value = widened<Value>(&value,
                                   j < block.plan.columns ? block.arrays.a.element : block.arrays.b.element);
        }
    }

    /// How the values of a matrix follow one another: by columns where those lie in one piece, or else by
    /// rows.
    struct Runs {
        int count;
        int length;
        std::ptrdiff_t runStep;
        std::ptrdiff_t valueStep;
        int runStride; ///< in the workspace
        int valueStride;
        Element element;

        PAGEFIT_KERNEL bool scatter() const { return valueStride != 1; }
    };

    PAGEFIT_KERNEL static void stageValues(const BlockOfPages& block, const Matrices& matrices,
                                           int firstColumn, int columns, int firstRow, int rows)
    {
        const int stride = block.plan.stride;
        const Element element = matrices.element;
        const int bytes = bytesOf(element);
        const Runs runs =
            matrices.rowStep == bytes
                ? Runs{columns, rows, matrices.columnStep, bytes, stride, 1, element}
                : Runs{rows, columns, matrices.rowStep, matrices.columnStep, 1, stride, element};
        const char* const source = matrices.at(block.firstPage(), firstRow, 0);
        Value* const target = reinterpret_cast<Value*>(block.workspaces) + firstColumn * stride;
        if (ToSharedMemory && block.plan.order.threads() < leastTeamOnItsOwn && runs.valueStep == bytes &&
            (runs.runStep == bytes * runs.length || runs.count == 1) &&
            matrices.pageStep == bytes * rows * columns)
            stageTogether(block, runs, source, target);
        else
            stageByTeams(block, runs, source, matrices.pageStep, target);
    }

    /// Small teams would each fetch scraps, so all take their pages as the one piece of memory that they are.
    PAGEFIT_KERNEL static void stageTogether(const BlockOfPages& block, const Runs& runs, const char* source,
                                             Value* target)
    {
        const int perPage = runs.count * runs.length;
        const int lastTeam = block.lastTeam();
#pragma unroll 2
        for (int index = threadIdx.x; index < block.teams * perPage; index += warpThreads) {
            const int team = quotient(index, perPage);
            const int within = index - team * perPage;
            const int run = quotient(within, runs.length);
            copy(target + (team * (block.plan.size / parts) + run * runs.runStride +
                           (within - run * runs.length) * runs.valueStride),
                 source + unsigned((min(team, lastTeam) * perPage + within) * int(runs.valueStep)),
                 runs.element, runs.scatter());
        }
    }

    /// A thread keeps its place in the runs, so that each copy costs only two additions.
    PAGEFIT_KERNEL static void stageByTeams(const BlockOfPages& block, const Runs& runs, const char* source,
                                            std::ptrdiff_t pageStep, Value* target)
    {
        const int size = block.plan.order.threads();
        const int team = quotient(threadIdx.x, size);
        const int member = threadIdx.x - team * size;
        const int lanes = min(runs.length, size);
        const int runsAtOnce = quotient(size, lanes);
        const int firstRun = quotient(member, lanes);
        if (team >= block.teams || firstRun >= runsAtOnce)
            return;
        source += min(team, block.lastTeam()) * pageStep + firstRun * runs.runStep;
        target += team * (block.plan.size / parts) + firstRun * runs.runStride;
#pragma unroll 1
        for (int place = member - firstRun * lanes; place < runs.length; place += lanes) {
            const char* from = source + place * runs.valueStep;
            Value* to = target + place * runs.valueStride;
#pragma unroll 2
            for (int run = firstRun; run < runs.count; run += runsAtOnce) {
                copy(to, from, runs.element, runs.scatter());
                from += runsAtOnce * runs.runStep;
                to += runsAtOnce * runs.runStride;
            }
        }
    }

    [[maybe_unused]] unsigned m_copies = 0;
};

} // namespace pagefit
