#pragma once

#include "compute/solve/kernel/staged_page.h"

namespace pagefit {

/// The linear algebra on one page's workspace that the fit and the search share. N is n, or 0 for any n.
template <class Team, int N>
struct PageAlgebra : StagedPage<Team, N> {
    using Page = StagedPage<Team, N>;
    using Page::column, Page::input, Page::k, Page::n, Page::parts, Page::plan, Page::team, Page::values,
        Page::zero;
    using Real = typename Team::Real;
    using Mask = typename Team::Mask;
    using Value = typename Page::Value;
    static constexpr int width = N > 0 ? N : columnTile;

    /// First the upper triangle of AᴴA. After factorise(), V = R⁻ᴴ on and below the diagonal.
    PAGEFIT_KERNEL Value& factor(int i, int j) const
    {
        return values()[plan.factor + i * (N > 0 ? N : plan.factorStride) + j];
    }
    PAGEFIT_KERNEL Value& gradient(int j, int output) const
    {
        return values()[plan.gradient + j * (N > 0 ? k() : plan.gradientStride) + output];
    }
    PAGEFIT_KERNEL Value& reduced(int j, int output) const
    {
        return values()[plan.reduced + j * k() + output];
    }
    PAGEFIT_KERNEL Value& solution(int j, int output) const
    {
        return values()[plan.solution + j * k() + output];
    }
    PAGEFIT_KERNEL Real& square(int j) const { return team.workspace[plan.squares + j]; }
    PAGEFIT_KERNEL Real& perColumn(int slot, int j) const
    {
        return team.workspace[plan.perColumn + slot * n() + j];
    }
    PAGEFIT_KERNEL Real& perOutput(int slot, int output) const
    {
        return team.workspace[plan.perOutput + slot * k() + output];
    }
    /// The diagonal of (AᴴA)⁻¹. It takes column slot 0, and factorise() takes page slot 0.
    PAGEFIT_KERNEL Real& variance(int j) const { return perColumn(0, j); }
    /// These two take the last output slots, once X is final.
    PAGEFIT_KERNEL Real& errorBound(int output) const { return perOutput(2, output); }
    PAGEFIT_KERNEL Real& backwardError(int output) const { return perOutput(3, output); }

    /// One member calls visit(the largest backwardError(), the largest errorBound()), which spoils both.
    template <class Visit>
    PAGEFIT_KERNEL void withWorstOutput(Visit visit) const
    {
        // Hundreds of outputs would keep a whole team waiting for that member.
        constexpr int mostEach = 8;
        PAGEFIT_ROLLED
        for (int count = k(), shares = 0; shares != 1; count = shares) {
            shares = (count + mostEach - 1) / mostEach;
            team.forEach(shares, [&](int share) {
                Real error(0);
                Real bound(0);
                PAGEFIT_ROLLED
                for (int output = share; output < count; output += shares) {
                    error = atLeast(error, backwardError(output));
                    bound = atLeast(bound, errorBound(output));
                }
                if (shares == 1) {
                    visit(error, bound);
                } else {
                    backwardError(share) = error;
                    errorBound(share) = bound;
                }
            });
        }
    }

    /// Starts a total with the first block's sum, and adds the others'.
    template <class Total>
    PAGEFIT_KERNEL static void gather(Total& total, Total sum, bool first)
    {
        total = first ? sum : total + sum;
    }

    /// Gathers Aᴴv and ‖v‖² for the staged columns v of [A B] from `from`, which is 0 or n, to `end`.
    template <class Weigh>
    PAGEFIT_KERNEL void gatherGram(int from, int end, int rows, bool first, Weigh weigh) const
    {
        // A larger triangle has more sums than a processor has registers.
        constexpr bool wholeTriangle = N > 0 && N <= 5;
        if constexpr (wholeTriangle)
            if (from == 0)
                gatherTriangle(rows, first, weigh);
        gatherProducts(wholeTriangle ? N : from, end, rows, first, weigh,
                       [&](int j) -> Real& { return square(j); });
    }

    /// The same from any column on.
    template <class Weigh, class Square>
    PAGEFIT_KERNEL void gatherProducts(int from, int end, int rows, bool first, Weigh weigh,
                                       Square squareOf) const
    {
        // Vectors to the left of a tile would give entries below the diagonal.
        const auto vectorsOf = [&](int tile) { return end - (tile > from ? tile : from); };
        int items = 0;
        PAGEFIT_ROLLED
        for (int tile = 0; tile < n(); tile += width)
            items += vectorsOf(tile);

        team.forEachGroup(items, [&](int item, auto& group) {
            int tile = 0;
            for (; N == 0 && item >= vectorsOf(tile); tile += width)
                item -= vectorsOf(tile);
            const int vector = end - vectorsOf(tile) + item;
            auto sums = group.template sum<parts * width + 1>(rows, [&](auto row, auto& sum) {
                const auto plain = column(vector)[row];
                const auto weighted = weigh(plain, row);
                PAGEFIT_UNROLL
                for (int j = 0; j < width; ++j)
                    sum.addConjProduct(parts * j, input(tile + j < n() ? tile + j : tile)[row], weighted);
                sum[parts * width] = plusDot(sum[parts * width], plain, weighted);
            });
            if (!group.leads)
                return;
            PAGEFIT_UNROLL
            for (int j = 0; j < width; ++j)
                if (tile + j < n() && tile + j <= vector)
                    gather(vector < n() ? factor(tile + j, vector) : gradient(tile + j, vector - n()),
                           sums.template value<parts>(parts * j), first);
            if (tile == 0)
                gather(squareOf(vector), sums[parts * width], first);
        });
    }

    /// Cholesky's factorisation and the inverse of its factor, a row of both at each step. `order` is n, or
    /// less to use only that corner of factor(). With `refining`, the inverse is multiplied by an earlier V,
    /// which lies below the diagonal and in variance().
    PAGEFIT_KERNEL void factorise(int order, bool refining = false) const
    {
        Real& inversePivot = team.workspace[plan.perPage];
        bool done = false;
        if constexpr (Team::eliminates && N == 0)
            done = team.eliminate(&factor(0, 0), plan.factorStride, order, refining ? &variance(0) : nullptr);
        for (int j = 0; j < (done ? 0 : order); ++j) {
            team.forEachSeries(
                order, [&](int i) { return i < j ? i : 0; }, j,
                [&](int i) { return i < j && !refining ? zero() : factor(j, i); },
                [&](Value sum, int i, int l) { return minusConjProduct(sum, factor(l, j), factor(l, i)); },
                [&](int i, Value sum) {
                    if (i == j) {
                        inversePivot = Real(1) / squareRoot(sum.re);
                        sum = Page::fromReal(refining ? variance(j) : Real(1));
                    }
                    factor(j, i) = sum;
                });
            team.forEach(order, [&](int i) { factor(j, i) = scaled(factor(j, i), inversePivot); });
        }
        team.forEach(order, [&](int i) {
            Real sum(0);
            PAGEFIT_SERIES
            for (int l = i; l < order; ++l)
                sum = plusDot(sum, factor(l, i), factor(l, i));
            variance(i) = sum;
        });
    }

    /// The trace of (SᴴS)⁻¹, where S is A with unit-norm columns. NaN where the factorisation broke down.
    PAGEFIT_KERNEL Real inverseTrace() const
    {
        Real trace(0);
        for (int j = 0; j < n(); ++j)
            trace = mulAdd(variance(j), square(j), trace);
        return trace;
    }

    /// reduced = V gradient
    PAGEFIT_KERNEL void reduce(int order) const
    {
        team.forEachCell(order, k(), [&](int l, int output) {
            Value sum = zero();
            PAGEFIT_SERIES
            for (int j = 0; j <= l; ++j)
                sum = plusProduct(sum, factor(l, j), gradient(j, output));
            reduced(l, output) = sum;
        });
    }

    /// An entry of Vᴴ reduced, which is (AᴴA)⁻¹ gradient.
    PAGEFIT_KERNEL Value solved(int order, int j, int output) const
    {
        Value sum = zero();
        PAGEFIT_SERIES
        for (int l = j; l < order; ++l)
            sum = plusConjProduct(sum, factor(l, j), reduced(l, output));
        return sum;
    }

    template <class Row>
    PAGEFIT_KERNEL auto residual(Row row, int output) const
    {
        const int columns = n();
        auto rest = column(columns + output)[row];
        PAGEFIT_UNROLL_FIXED
        for (int j = 0; j < columns; ++j)
            rest = minusProduct(rest, input(j)[row], solution(j, output));
        return rest;
    }

    /// Entry l of a row of A Vᴴ, whose columns are orthonormal. `pivot` is V(l, l), which is real.
    template <class Row>
    PAGEFIT_KERNEL auto whitened(Row row, int l, Real pivot) const
    {
        const auto own = input(l)[row];
        std::remove_const_t<decltype(own)> sum{};
        PAGEFIT_UNROLL_FIXED
        for (int j = 0; j < l; ++j)
            sum = plusTimesConj(sum, input(j)[row], factor(l, j));
        return plusScaled(sum, own, pivot);
    }

    template <class Row>
    PAGEFIT_KERNEL auto leverage(Row row) const
    {
        const int columns = n();
        decltype(input(0)[row].re) total(0);
        PAGEFIT_UNROLL_FIXED
        for (int l = 0; l < columns; ++l) {
            const auto entry = whitened(row, l, factor(l, l).re);
            total = plusDot(total, entry, entry);
        }
        return total;
    }

    template <class Weigh>
    PAGEFIT_KERNEL void gatherTriangle(int rows, bool first, Weigh weigh) const
    {
        team.forEachGroup(1, [&](int, auto& group) {
            auto sums = group.template sum<Page::triangleSums>(rows, [&](auto row, auto& sum) {
                this->addToTriangle(
                    sum, [&](int j) { return input(j)[row]; }, [&](auto value) { return weigh(value, row); });
            });
            if (!group.leads)
                return;
            PAGEFIT_UNROLL
            for (int j = 0; j < N; ++j) {
                PAGEFIT_UNROLL
                for (int i = 0; i < j; ++i)
                    gather(factor(i, j), sums.template value<parts>(placeInTriangle<parts>(i, j)), first);
                gather(square(j), sums[placeInTriangle<parts>(j, j)], first);
                factor(j, j) = Page::fromReal(square(j));
            }
        });
    }
};

} // namespace pagefit
