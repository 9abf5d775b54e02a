#pragma once

#include "compute/solve/cuda/integers.cuh"
#include "compute/solve/kernel/tile_work.h"

// Each thread reads a stream of its own, and memory is quicker with whole lines than with scattered sectors.
#if __CUDA_ARCH__ >= 750
#define PAGEFIT_LOAD_LINE "ld.global.nc.L2::128B"
#else
#define PAGEFIT_LOAD_LINE "ld.global.nc"
#endif

/// The two usual passes over narrow pages, where tensor instructions would be nearly empty. A thread takes
/// one column of one chunk straight from the page, and waits for no other. The bits are those of TileWork.
namespace pagefit {

/// Work is a TileWork, and Part the type of a real number in A and B. A has N columns, or one less.
template <class Work, class Part, int N>
struct ThreadChunk {
    using Value = typename Work::Value;
    static constexpr int parts = Work::parts;

    const Work& work;
    int chunk;

    /// Sums Aᴴv and ‖v‖², where v is column j of [A B] or its residual. With `measures`, gives the
    /// largest squared norm of a row of S.
    template <bool OfResiduals>
    PAGEFIT_KERNEL double sum(int j, const typename Work::Totals& totals, bool measures) const
    {
        const int n = work.n();
        const int size = work.plan.order.blockRows;
        const int begin = chunk * work.plan.order.chunkRows;
        const int end = work.endOfChunk(chunk);
        const int blocks = (end - begin + size - 1) / size;
        const Matrices& side = j < n ? work.pages.a : work.pages.b;
        const char* const column = side.at(0, 0, j < n ? j : j - n);
        const char* const inputs = work.pages.a.at(0, 0, 0);
        const int step = static_cast<int>(side.rowStep);
        const int inputStep = static_cast<int>(work.pages.a.rowStep);
        const int columnStep = static_cast<int>(work.pages.a.columnStep);
        const auto has = [n](int i) { return i < N - 1 || i < n; };
        Value x[N] = {};
        double weights[N] = {};
        PAGEFIT_UNROLL
        for (int i = 0; i < N; ++i)
            if (OfResiduals && has(i)) {
                x[i] = work.solution(i, j - n);
                weights[i] = work.inverseSquare(i);
            }

        double longest = 0;
#pragma unroll 1
        for (int block = 0; block < blocks; ++block) {
            const int firstRow = begin + (OfResiduals ? blocks - 1 - block : block) * size;
            const int endRow = min(firstRow + size, end);
            Value sums[N] = {};
            double square = 0;
#pragma unroll 1
            for (int row = firstRow; row < endRow; row += rowsAtOnce) {
                Stored own[rowsAtOnce] = {};
                PAGEFIT_UNROLL
                for (int r = 0; r < rowsAtOnce; ++r)
                    if (row + r < endRow)
                        own[r] = load(stepped(column, row + r, step));
                PAGEFIT_UNROLL
                for (int r = 0; r < rowsAtOnce; ++r) {
                    const char* const start = stepped(inputs, min(row + r, endRow - 1), inputStep);
                    Value values[N] = {};
                    Value value = widened(own[r]);
                    PAGEFIT_UNROLL
                    for (int i = 0; i < N; ++i)
                        if (has(i))
                            values[i] = widened(load(stepped(start, i, columnStep)));
                    PAGEFIT_UNROLL
                    for (int i = 0; i < (OfResiduals ? N : 0); ++i)
                        value = minusProduct(value, values[i], x[i]);
                    if (OfResiduals && row + r >= endRow)
                        value = {};
                    PAGEFIT_UNROLL
                    for (int i = 0; i < N; ++i)
                        sums[i] = plusConjProduct(sums[i], values[i], value);
                    square = plusDot(square, value, value);
                    if (OfResiduals && measures) {
                        double length = 0;
                        PAGEFIT_UNROLL
                        for (int i = 0; i < N; ++i)
                            length = mulAdd(squared(values[i]), weights[i], length);
                        longest = atLeast(longest, length);
                    }
                }
            }
            PAGEFIT_UNROLL
            for (int i = 0; i < N; ++i)
                if (has(i) && i <= j)
                    Work::gather(totals.matrix[i * work.plan.factorStride + j], sums[i], block == 0);
            if (j >= n)
                Work::gather(totals.squares[j - n], square, block == 0);
        }
        return longest;
    }

private:
    using Stored = RealOrPair<parts, Part>;
    static constexpr int rowsAtOnce = 8;

    PAGEFIT_KERNEL static Stored load(const char* place)
    {
        Stored value;
        if constexpr (parts == 1 && sizeof(Part) == 4)
            asm volatile(PAGEFIT_LOAD_LINE ".f32 %0, [%1];" : "=f"(value.re) : "l"(place));
        else if constexpr (parts == 1)
            asm volatile(PAGEFIT_LOAD_LINE ".f64 %0, [%1];" : "=d"(value.re) : "l"(place));
        else if constexpr (sizeof(Part) == 4)
            asm volatile(PAGEFIT_LOAD_LINE ".v2.f32 {%0, %1}, [%2];"
                         : "=f"(value.re), "=f"(value.im)
                         : "l"(place));
        else
            asm volatile(PAGEFIT_LOAD_LINE ".v2.f64 {%0, %1}, [%2];"
                         : "=d"(value.re), "=d"(value.im)
                         : "l"(place));
        return value;
    }

    PAGEFIT_KERNEL static Value widened(Stored value)
    {
        if constexpr (parts == 1)
            return {value.re};
        else
            return {value.re, value.im};
    }
};

} // namespace pagefit
