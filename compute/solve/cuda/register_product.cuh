#pragma once

#include "compute/solve/cuda/integers.cuh"
#include "compute/solve/kernel/product.h"

namespace pagefit {

/// A small Product of doubles by a team of any size, each of whose threads holds `Down` x `Across` sums in
/// registers. It must be inlined where the chain and the sides are known. Each sum begins as start(i, j) and
/// ends in finish(i, j, sum), so the product's own `sums` are not used. Tiles on a diagonal must be square.
template <int Down, int Across, class Value, class Start, class Finish>
PAGEFIT_KERNEL void multiplyInRegisters(const Product<Value>& product, int member, int members, Start start,
                                        Finish finish)
{
    const bool triangle = product.diagonal == 0;
    const int down = static_cast<unsigned>(product.rows + Down - 1) / Down;
    const int across = static_cast<unsigned>(product.columns + Across - 1) / Across;
#pragma unroll 1
    for (int tile = member; tile < (triangle ? across * (across + 1) / 2 : down * across); tile += members) {
        int band = triangle || product.columns <= Across ? 0 : quotient(tile, down);
        int top = tile - band * down;
        while (triangle && top > band)
            top -= ++band;
        // Where they can, neighbouring threads take neighbouring rows, which lie in different banks.
        const auto rowOf = [&](int i) { return triangle ? top * Down + i : top + i * down; };
        const auto columnOf = [&](int j) { return band * Across + j; };
        Value sums[Down][Across] = {};
        const auto forEachSum = [&](auto visit) {
            PAGEFIT_UNROLL
            for (int i = 0; i < Down; ++i) {
                PAGEFIT_UNROLL
                for (int j = 0; j < Across; ++j)
                    if (const int row = rowOf(i), column = columnOf(j);
                        column < product.columns && (triangle ? row <= column : row < product.rows))
                        visit(row, column, sums[i][j]);
            }
        };
        forEachSum([&](int row, int column, Value& sum) { sum = start(row, column); });

        // Items beyond the product's repeat its last.
        const auto valueOf = [](const ProductSide& side, int term, int item) {
            return *reinterpret_cast<const Value*>(static_cast<const char*>(side.first) +
                                                   (term * side.termStep + item * side.itemStep));
        };
        constexpr int termsAtOnce = Across == 1 ? 4 : 1;
#pragma unroll termsAtOnce
        for (int term = 0; term < product.terms; ++term) {
            PAGEFIT_UNROLL
            for (int i = 0; i < Down; ++i) {
                const Value left = valueOf(product.left, term, min(rowOf(i), product.rows - 1));
                PAGEFIT_UNROLL
                for (int j = 0; j < Across; ++j) {
                    const Value right = valueOf(product.right, term, min(columnOf(j), product.columns - 1));
                    sums[i][j] = product.conjugatesLeft             ? plusConjProduct(sums[i][j], left, right)
                                 : product.chain == Chain::Subtract ? minusProduct(sums[i][j], left, right)
                                                                    : plusProduct(sums[i][j], left, right);
                }
            }
        }
        forEachSum(finish);
    }
}

} // namespace pagefit
