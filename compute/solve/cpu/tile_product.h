#pragma once

#include "compute/base/lanes.h"
#include "compute/solve/kernel/product.h"

#include <algorithm>
#include <array>

/// Neighbouring values of a row in one vector, as they lie, and the Product that is made of such vectors.
namespace pagefit {

using LaneVector = simd::Vec<LaneTag>;

/// (im, re) for each (re, im), with the signs of `flips`.
inline LaneVector crossed(LaneVector values, LaneVector flips)
{
    return simd::Xor(simd::Shuffle01(values), flips);
}

/// For crossed(): those that make -i z of z, or else i z.
inline LaneVector flipsFor(bool conjugate)
{
    const LaneVector minus = simd::SignBit(LaneTag());
    return conjugate ? simd::OddEven(minus, simd::Zero(LaneTag()))
                     : simd::OddEven(simd::Zero(LaneTag()), minus);
}

struct RowPiece {
    Lanes parts;

    friend RowPiece operator+(RowPiece a, RowPiece b) { return {a.parts + b.parts}; }
    friend RowPiece scaled(RowPiece piece, double factor) { return {piece.parts * Lanes(factor)}; }
    friend RowPiece minusConjProduct(RowPiece sum, Lone<double> a, RowPiece b)
    {
        return {negMulAdd(Lanes(a.re), b.parts, sum.parts)};
    }
    friend RowPiece minusConjProduct(RowPiece sum, Pair<double> a, RowPiece b)
    {
        return {negMulAdd(Lanes(a.im), Lanes(crossed(b.parts.raw, flipsFor(true))),
                          negMulAdd(Lanes(a.re), b.parts, sum.parts))};
    }
};

/// The same few columns of any row. It touches no memory beyond them.
template <int Parts>
class Strip {
public:
    static constexpr int width = laneCount / Parts;

    Strip(int first, int columns)
        : m_live(simd::FirstN(LaneTag(), std::min(columns - first, width) * Parts)), m_first(first),
          m_full(first + width <= columns)
    {
    }

    [[nodiscard]] int end() const { return m_first + width; }
    static RowPiece zeros() { return {Lanes(0.0)}; }

    [[nodiscard]] RowPiece load(const RealOrPair<Parts, double>* row) const
    {
        return {Lanes(simd::MaskedLoad(m_live, LaneTag(), &row[m_first].re))};
    }

    void store(RealOrPair<Parts, double>* row, RowPiece piece) const
    {
        // Some processors take long over a mask.
        if (laneCount < 8 && m_full)
            simd::StoreU(piece.parts.raw, LaneTag(), &row[m_first].re);
        else
            simd::BlendedStore(piece.parts.raw, m_live, LaneTag(), &row[m_first].re);
    }

private:
    simd::Mask<LaneTag> m_live;
    int m_first;
    bool m_full;
};

/// The sums from (top, first) on, held in registers. Rows beyond the product's repeat its last.
template <int Parts, int Rows, int Vectors>
[[gnu::flatten, gnu::noinline]] void multiplyTile(const Product<RealOrPair<Parts, double>>& product, int top,
                                                  int first)
{
    using Value = RealOrPair<Parts, double>;
    constexpr int width = Strip<Parts>::width;
    const Strip<Parts> edge(first + (Vectors - 1) * width, product.columns);
    const auto load = [&](const Value* row, int vector) {
        return vector + 1 < Vectors ? Lanes(simd::LoadU(LaneTag(), &row[first + vector * width].re))
                                    : edge.load(row).parts;
    };
    const int rows = std::min(Rows, product.rows - top);
    const std::ptrdiff_t stride = product.stride;
    Value* const corner = product.sums + top * stride;
    const Chain chain = product.chain;

    // Rounding is symmetric, so adding to the negated sum is the same as taking off.
    std::array<std::array<Lanes, Vectors>, Rows> sums;
    std::array<std::ptrdiff_t, Rows> offsets{};
    PAGEFIT_UNROLL
    for (int i = 0; i < Rows; ++i) {
        offsets[i] = std::ptrdiff_t{std::min(i, rows - 1)} * product.left.itemStep;
        PAGEFIT_UNROLL
        for (int vector = 0; vector < Vectors; ++vector)
            sums[i][vector] = chain == Chain::Subtract && i < rows
                                  ? Lanes(simd::Neg(load(corner + i * stride, vector).raw))
                                  : Lanes(0.0);
    }

    const LaneVector flips = flipsFor(product.conjugatesLeft);
    const char* left = product.left.at(0, top);
    const char* right = product.right.at(0, 0);
    const std::ptrdiff_t leftStep = product.left.termStep;
    const std::ptrdiff_t rightStep = product.right.termStep;
    for (int term = product.terms; term > 0; --term, left += leftStep, right += rightStep) {
        std::array<Lanes, Vectors> values;
        PAGEFIT_UNROLL
        for (int part = 0; part < Parts; ++part) {
            PAGEFIT_UNROLL
            for (int vector = 0; vector < Vectors; ++vector)
                values[vector] = part == 0 ? load(reinterpret_cast<const Value*>(right), vector)
                                           : Lanes(crossed(values[vector].raw, flips));
            PAGEFIT_UNROLL
            for (int i = 0; i < Rows; ++i) {
                const Lanes factor(reinterpret_cast<const double*>(left + offsets[i])[part]);
                PAGEFIT_UNROLL
                for (int vector = 0; vector < Vectors; ++vector)
                    sums[i][vector] = mulAdd(factor, values[vector], sums[i][vector]);
            }
        }
    }

    PAGEFIT_UNROLL
    for (int i = 0; i < Rows; ++i) {
        PAGEFIT_UNROLL
        for (int vector = 0; vector < Vectors; ++vector) {
            if (i >= rows)
                continue;
            Value* const row = corner + i * stride;
            const Lanes sum = chain == Chain::Add        ? load(row, vector) + sums[i][vector]
                              : chain == Chain::Subtract ? Lanes(simd::Neg(sums[i][vector].raw))
                                                         : sums[i][vector];
            if (vector + 1 < Vectors)
                simd::StoreU(sum.raw, LaneTag(), &row[first + vector * width].re);
            else
                edge.store(row, {sum});
        }
    }
}

/// A band of the right side stays in the first cache while all of the left passes by.
template <int Parts>
[[gnu::noinline]] void multiplyInTiles(const Product<RealOrPair<Parts, double>>& product)
{
    constexpr int width = Strip<Parts>::width;
    // 24 of 32 registers hold sums, or 12 of 16.
    constexpr int tall = laneCount == 8 ? 8 : 4;
    for (int band = 0; band < product.columns; band += 3 * width) {
        const int end = std::min(band + 3 * width, product.columns);
        for (int top = 0; top < product.rows && top + product.diagonal < end;) {
            const int first = band + std::max(top + product.diagonal - band, 0) / width * width;
            const int vectors = (end - first + width - 1) / width;
            const bool few = product.rows - top <= 4;
            if (vectors == 1)
                (few ? multiplyTile<Parts, 4, 1> : multiplyTile<Parts, 8, 1>)(product, top, first);
            else if (vectors == 2)
                (few ? multiplyTile<Parts, 4, 2> : multiplyTile<Parts, tall, 2>)(product, top, first);
            else
                (few ? multiplyTile<Parts, 4, 3> : multiplyTile<Parts, tall, 3>)(product, top, first);
            top += vectors == 1 ? 8 : tall;
        }
    }
}

} // namespace pagefit
