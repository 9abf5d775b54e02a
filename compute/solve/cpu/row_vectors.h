#pragma once

#include "compute/base/lanes.h"
#include "compute/solve/kernel/arithmetic.h"

#include <algorithm>
#include <array>

/// Neighbouring rows of one page in the lanes of a vector. The even lanes hold the first half of the rows
/// and the odd lanes the second, which is the order that costs least to load.
namespace pagefit {

template <class Tag>
struct RowVector {
    std::ptrdiff_t first;
};

/// The rows at the end of a block. Spare lanes repeat the last.
template <class Tag>
struct PartialRowVector {
    int first;
    int last;

    [[nodiscard]] VectorMask<Tag> live() const
    {
        // A table, since simd::Iota() would fill eight lanes one by one, through memory, on every call.
        static constexpr auto rowOfLane = [] {
            std::array<double, simd::MaxLanes(Tag())> rows{};
            for (std::size_t row = 0; row < rows.size(); ++row)
                rows[2 * row % rows.size() + 2 * row / rows.size()] = static_cast<double>(row);
            return rows;
        }();
        return {simd::Le(simd::LoadU(Tag(), rowOfLane.data()), simd::Set(Tag(), last - first))};
    }
};

/// Complex numbers as they lie in memory.
class ColumnInPlace {
public:
    explicit ColumnInPlace(const double* parts) : m_parts(parts) {}

    [[nodiscard]] const double* at(std::ptrdiff_t row) const { return m_parts + 2 * row; }
    Pair<double> operator[](int row) const { return {at(row)[0], at(row)[1]}; }

    template <class Tag>
    Pair<VectorReal<Tag>> operator[](RowVector<Tag> rows) const
    {
        const Tag tag;
        return split(tag, simd::LoadU(tag, at(rows.first)),
                     simd::LoadU(tag, at(rows.first) + simd::MaxLanes(tag)));
    }

    template <class Tag>
    Pair<VectorReal<Tag>> operator[](PartialRowVector<Tag> rows) const
    {
        const Tag tag;
        return split(tag, loadUpTo(tag, rows.first, rows.last),
                     loadUpTo(tag, rows.first + simd::MaxLanes(tag) / 2, rows.last));
    }

private:
    template <class Tag>
    static Pair<VectorReal<Tag>> split(Tag tag, simd::Vec<Tag> lower, simd::Vec<Tag> upper)
    {
        return {VectorReal<Tag>(simd::InterleaveLower(tag, lower, upper)),
                VectorReal<Tag>(simd::InterleaveUpper(tag, lower, upper))};
    }

    template <class Tag>
    [[nodiscard]] simd::Vec<Tag> loadUpTo(Tag tag, int row, int last) const
    {
        if constexpr (simd::MaxLanes(Tag()) == 2) {
            return simd::LoadU(tag, at(std::min(row, last)));
        } else {
            const simd::Half<Tag> half;
            return simd::Combine(tag, loadUpTo(half, row + simd::MaxLanes(half) / 2, last),
                                 loadUpTo(half, row, last));
        }
    }

    const double* m_parts;
};

struct ColumnsInPlace {
    const double* parts = nullptr;
    std::ptrdiff_t stride = 0; ///< in complex numbers

    [[nodiscard]] ColumnInPlace column(int j) const { return ColumnInPlace(parts + 2 * stride * j); }
};

/// A column that is also held as vectors, with those of the other columns between them.
template <class Tag>
struct SplitColumn {
    ColumnInPlace plain;
    const double* vectors;
    std::ptrdiff_t columns;

    Pair<double> operator[](int row) const { return plain[row]; }

    template <class Rows>
    decltype(auto) operator[](Rows rows) const
    {
        const auto& stored =
            *reinterpret_cast<const Pair<VectorReal<Tag>>*>(vectors + 2 * columns * rows.first);
        if constexpr (laneCount == 8) {
            // GCC would load each part once for every product that it is in, though it has registers to
            // spare.
            const Pair<VectorReal<Tag>> held = stored;
            asm("" : "+v"(held.re.raw.raw), "+v"(held.im.raw.raw));
            return Pair<VectorReal<Tag>>(held);
        } else {
            return stored;
        }
    }
};

template <class Tag>
void storeRows(Pair<VectorReal<Tag>> rows, double* parts)
{
    const Tag tag;
    simd::StoreU(simd::InterleaveLower(tag, rows.re.raw, rows.im.raw), tag, parts);
    simd::StoreU(simd::InterleaveUpper(tag, rows.re.raw, rows.im.raw), tag, parts + simd::MaxLanes(tag));
}

/// Adds the upper half of the rows onto the lower until one is left.
template <class Tag>
double foldRows(Tag tag, simd::Vec<Tag> sums)
{
    const auto foldHalves = [](auto& self, auto whole, auto values) {
        if constexpr (simd::MaxLanes(decltype(whole)()) == 2) {
            return simd::GetLane(values);
        } else {
            const simd::Half<decltype(whole)> half;
            return self(self, half, simd::LowerHalf(half, values) + simd::UpperHalf(half, values));
        }
    };
    return foldHalves(foldHalves, tag, sums + simd::Shuffle01(sums));
}

// What a page has only one of, such as its solution, meets all of its rows.
template <class Tag>
Pair<VectorReal<Tag>> inEveryLane(Pair<double> value)
{
    return {VectorReal<Tag>(value.re), VectorReal<Tag>(value.im)};
}

template <class Tag>
Pair<VectorReal<Tag>> plusScaled(Pair<VectorReal<Tag>> sum, Pair<VectorReal<Tag>> value, double factor)
{
    return plusScaled(sum, value, VectorReal<Tag>(factor));
}

template <class Tag>
Pair<VectorReal<Tag>> plusTimesConj(Pair<VectorReal<Tag>> sum, Pair<VectorReal<Tag>> a, Pair<double> b)
{
    return plusTimesConj(sum, a, inEveryLane<Tag>(b));
}

template <class Tag>
Pair<VectorReal<Tag>> minusProduct(Pair<VectorReal<Tag>> sum, Pair<VectorReal<Tag>> a, Pair<double> b)
{
    return minusProduct(sum, a, inEveryLane<Tag>(b));
}

} // namespace pagefit
