#pragma once

#include "compute/solve/kernel/arithmetic.h"
#include "compute/solve/kernel/plan.h"

namespace pagefit {

/// PageAlgebra::factorise() with the matrix dealt out to the registers of the largest team. Each finished row
/// is taken from all later ones at once, so every entry gets the same terms in the same order as there, and
/// the same bits. The team is a square of threads, and each holds one entry of each tile of that size.
class Elimination {
public:
    using Value = Pair<double>;

    /// `earlier` is the diagonal of a V to refine, or null.
    PAGEFIT_KERNEL static void run(Value* matrix, int stride, int order, const double* earlier)
    {
        const int row = static_cast<int>(threadIdx.x) / side;
        const int column = static_cast<int>(threadIdx.x) % side;
        // Entries beyond the order repeat the last, and are never stored.
        const auto within = [&](int index, int tile) { return min(index + side * tile, order - 1); };
        Value entries[tiles][tiles] = {};
        PAGEFIT_UNROLL
        for (int p = 0; p < tiles; ++p) {
            PAGEFIT_UNROLL
            for (int q = p; q < tiles; ++q)
                if (row + side * p <= column + side * q && column + side * q < order)
                    entries[p][q] = matrix[(row + side * p) * stride + column + side * q];
        }

        PAGEFIT_UNROLL
        for (int tile = 0; tile < tiles; ++tile)
#pragma unroll 1
            for (int owner = 0, j = side * tile; owner < side && j < order; ++owner, ++j) {
                Value* const finished = matrix + j * stride;
                // Only the warp that holds row j takes its root.
                if (owner * side / warpThreads == row * side / warpThreads) {
                    const double pivot =
                        __shfl_sync(0xffffffff, entries[tile][tile].re, (owner * side + owner) % warpThreads);
                    const double inverse = 1 / squareRoot(pivot);
                    if (row == owner && column == owner)
                        entries[tile][tile] = {earlier != nullptr ? earlier[j] : 1, 0};
                    PAGEFIT_UNROLL
                    for (int q = 0; q < tiles; ++q)
                        if (row == owner && column + side * q < order)
                            finished[column + side * q] = scaled(entries[tile][q], inverse);
                }
                __syncthreads();

                Value values[tiles];
                PAGEFIT_UNROLL
                for (int q = 0; q < tiles; ++q)
                    values[q] = finished[within(column, q)];
                PAGEFIT_UNROLL
                for (int p = tile; p < tiles; ++p) {
                    const Value above = finished[within(row, p)];
                    // Below the diagonal an entry is of no use until its column's turn, when it starts as one
                    // of V.
                    if (const int r = row + side * p; column == owner)
                        entries[p][tile] =
                            earlier != nullptr && r > j && r < order ? matrix[r * stride + j] : Value{};
                    PAGEFIT_UNROLL
                    for (int q = 0; q < tiles; ++q)
                        if (q <= tile || q >= p)
                            entries[p][q] = minusConjProduct(entries[p][q], above, values[q]);
                }
            }
        __syncthreads();
    }

private:
    static constexpr int side = 16;
    static constexpr int tiles = maxEliminatedColumns / side;
    static_assert(side * side == maxTeamThreads);
};

} // namespace pagefit
