#pragma once

#include "compute/solve/kernel/arithmetic.h"
#include "compute/solve/kernel/arrays.h"
#include "compute/solve/kernel/plan.h"

namespace pagefit {

PAGEFIT_KERNEL int over(int value, int powerOfTwo)
{
    return value >> (31 - __clz(powerOfTwo));
}

/// Copies rows of [A B] to the workspaces of a block's teams, in the quickest way that the card has.
template <bool ToSharedMemory, class Value>
class Stager {
public:
    struct Member {
        const Plan& plan;
        const PageArrays& pages;
        std::size_t page;
        int teamSize;
        int index;
        Value* workspace;
    };

    /// The whole block calls it, and has the rows on return.
    PAGEFIT_KERNEL void stage(const Member& self, int firstRow, int rows)
    {
#if __CUDA_ARCH__ >= 900
        if (ToSharedMemory && parts == 2 && rows >= leastBulkRows && self.pages.a.rowStep == 2 &&
            self.pages.b.rowStep == 2) {
            stageInBulk(self, firstRow, rows);
            return;
        }
#endif
        stageColumns(self, self.pages.a, self.plan.columns, firstRow, rows, self.workspace);
        stageColumns(self, self.pages.b, self.plan.outputs, firstRow, rows,
                     self.workspace + self.plan.columns * self.plan.stride);
#if __CUDA_ARCH__ >= 800
        if constexpr (ToSharedMemory)
            asm volatile("cp.async.wait_all;" ::: "memory");
#endif
        __syncthreads();
    }

private:
    static constexpr int parts = sizeof(Value) / sizeof(double);
    static constexpr int leastBulkRows = 24;

    PAGEFIT_KERNEL static unsigned sharedAddress(const void* place)
    {
        return static_cast<unsigned>(__cvta_generic_to_shared(place));
    }

#if __CUDA_ARCH__ >= 900
    /// The copy engine takes a column for one instruction, and counts the bytes that arrive.
    PAGEFIT_KERNEL void stageInBulk(const Member& self, int firstRow, int rows)
    {
        __shared__ std::uint64_t counter;
        const unsigned arrivals = sharedAddress(&counter);
        const int n = self.plan.columns;
        const int vectors = n + self.plan.outputs;
        if (threadIdx.x == 0 && m_copies == 0)
            asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(arrivals) : "memory");
        // What the threads wrote must land before the engine writes.
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        __syncthreads();
        if (threadIdx.x == 0)
            asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(arrivals),
                         "r"(over(blockDim.x, self.teamSize) * vectors * rows * 16)
                         : "memory");
        // A warp issues its copies one after another, so neighbouring columns go to different warps.
        const int warps = max(self.teamSize / warpThreads, 1);
#pragma unroll 1
        for (int j = self.index % warpThreads * warps + self.index / warpThreads; j < vectors;
             j += self.teamSize) {
            const double* column =
                j < n ? self.pages.a.at(self.page, 0, j) : self.pages.b.at(self.page, 0, j - n);
            asm volatile(
                "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
                    "r"(sharedAddress(self.workspace + j * self.plan.stride)),
                "l"(column + 2 * firstRow), "r"(rows * 16), "r"(arrivals)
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

    /// Newer cards copy without passing through registers, so that all of a page is in flight at once.
    PAGEFIT_KERNEL static void copy(Value* target, const Value* source)
    {
#if __CUDA_ARCH__ >= 800
        if constexpr (ToSharedMemory) {
            const unsigned place = sharedAddress(target);
            if constexpr (parts == 1)
                asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"(place), "l"(source) : "memory");
            else
                asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place), "l"(source)
                             : "memory");
            return;
        }
#endif
        *target = __ldg(source);
    }

    PAGEFIT_KERNEL static void stageColumns(const Member& self, const MatrixArray& matrices, int columns,
                                            int firstRow, int rows, Value* target)
    {
        if (matrices.rowStep != parts) {
            // Neighbours in memory are then most likely those in a row.
            const int rowsAtOnce = self.teamSize / columns;
            int j = self.index % columns;
#pragma unroll 1
            for (int row = self.index / columns; row < rows; row += rowsAtOnce) {
                copy(target + j * self.plan.stride + row,
                     reinterpret_cast<const Value*>(matrices.at(self.page, firstRow + row, j)));
                j += self.teamSize - rowsAtOnce * columns;
                if (j >= columns) {
                    j -= columns;
                    ++row;
                }
            }
            return;
        }
        // A large team takes a column in each warp.
        const int lanes = min(self.teamSize, max(warpThreads, 1 << (31 - __clz(rows))));
#pragma unroll 1
        for (int j = over(self.index, lanes); j < columns; j += over(self.teamSize, lanes)) {
            const Value* from = reinterpret_cast<const Value*>(matrices.at(self.page, firstRow, j));
            Value* to = target + j * self.plan.stride;
#pragma unroll 4
            for (int row = self.index & (lanes - 1); row < rows; row += lanes)
                copy(to + row, from + row);
        }
    }

    [[maybe_unused]] unsigned m_copies = 0;
};

} // namespace pagefit
