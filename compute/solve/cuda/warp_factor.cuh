#pragma once

#include "compute/solve/kernel/plan.h"
#include "compute/solve/kernel/real_values.h"

namespace pagefit {

/// PageAlgebra::factorise() by the `lanes` threads that a team has in one warp, each with `Columns` of the
/// matrix. They pass the pivot on in registers. A column of R is cleared once it has served, so that all take
/// the same terms. `earlier` is the diagonal of a V to refine, or null.
template <int Columns, class Value>
PAGEFIT_KERNEL void factoriseInWarp(Value* matrix, int stride, int order, const double* earlier, int lane,
                                    int lanes)
{
    // A thread with no column to take repeats the last, and writes nothing.
    int columns[Columns];
    bool live[Columns];
    PAGEFIT_UNROLL
    for (int i = 0; i < Columns; ++i) {
        live[i] = lane + i * lanes < order;
        columns[i] = min(lane + i * lanes, order - 1);
    }
#pragma unroll 1
    for (int j = 0; j < order; ++j) {
        Value* const row = matrix + j * stride;
        Value sums[Columns];
        PAGEFIT_UNROLL
        for (int i = 0; i < Columns; ++i)
            sums[i] = columns[i] >= j || earlier != nullptr ? row[columns[i]] : Value{};
        const Value* above = matrix;
#pragma unroll 4
        for (int l = 0; l < j; ++l, above += stride) {
            PAGEFIT_UNROLL
            for (int i = 0; i < Columns; ++i)
                sums[i] = minusConjProduct(sums[i], above[j], above[columns[i]]);
        }
        const double pivot = __shfl_sync(0xffffffff, j < lanes ? sums[0].re : sums[Columns - 1].re, j, lanes);
        const double inverse = 1 / squareRoot(pivot);
        Value diagonal{};
        diagonal.re = earlier != nullptr ? earlier[j] : 1;
        __syncwarp();
        PAGEFIT_UNROLL
        for (int i = 0; i < Columns; ++i) {
            if (live[i])
                row[columns[i]] = scaled(choose(columns[i] == j, diagonal, sums[i]), inverse);
            if (columns[i] < j)
                matrix[columns[i] * stride + j] = {};
        }
        __syncwarp();
    }
}

} // namespace pagefit
