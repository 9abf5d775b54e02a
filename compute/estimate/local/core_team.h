#pragma once

#include "compute/base/lanes.h"
#include "compute/estimate/kernel/local_problem.h"

#include <algorithm>
#include <array>

namespace pagefit {

/// One core as a team of kernel/local_window.h, with a row in each lane. A column holds a vector of real
/// parts, then one of imaginary parts, and so on.
struct CoreTeam {
    using Real = Lanes;
    static constexpr int width = laneCount;

    template <class Body>
    [[gnu::always_inline]] void forRows(int first, int count, Body body) const
    {
        for (std::ptrdiff_t row = first; row < first + count; row += width)
            body(static_cast<int>(row));
    }

    [[nodiscard]] static Real numbersFrom(int row) { return Real(simd::Iota(LaneTag(), row)); }

    [[nodiscard]] static Pair<Real> load(const double* column, std::ptrdiff_t row)
    {
        return {Real(simd::Load(LaneTag(), column + 2 * row)),
                Real(simd::Load(LaneTag(), column + 2 * row + width))};
    }

    static void store(double* column, std::ptrdiff_t row, const Pair<Real>& values)
    {
        simd::Store(values.re.raw, LaneTag(), column + 2 * row);
        simd::Store(values.im.raw, LaneTag(), column + 2 * row + width);
    }

    [[nodiscard]] static LineValue valueAt(const double* column, std::ptrdiff_t row)
    {
        const double* const real = column + 2 * row - row % width;
        return {real[0], real[width]};
    }

    /// Zeros follow the `left` values.
    [[nodiscard]] static Pair<Real> fetch(const LineValue* values, int left)
    {
        std::array<LineValue, width> last; // NOLINT(cppcoreguidelines-pro-type-member-init)
        if (left < width) [[unlikely]] {
            for (int lane = 0; lane < width; ++lane)
                last[lane] = lane < left ? values[lane] : LineValue{0, 0};
            values = last.data();
        }
        Pair<Real> parts;
        simd::LoadInterleaved2(LaneTag(), reinterpret_cast<const double*>(values), parts.re.raw,
                               parts.im.raw);
        return parts;
    }

    [[nodiscard]] double total(const Real& sums) const
    {
        return simd::GetLane(simd::SumOfLanes(LaneTag(), sums.raw));
    }

    void meet() const {}

    template <class T>
    void put(T& place, const std::type_identity_t<T>& value) const
    {
        place = value;
    }

    template <class Body>
    void each(int count, Body body) const
    {
        for (int index = 0; index < count; ++index)
            body(index);
    }

    template <class Body>
    void once(Body body) const
    {
        body();
    }
};

} // namespace pagefit
