#pragma once

#include "compute/solve/kernel/fit_workspace.h"

namespace pagefit {

/// The passes of PageFit over a page whose team stages a block of rows by columns, and sums each in chains.
template <class Team, int N>
class StagedRows : public FitWorkspace<Team, N> {
    using Base = FitWorkspace<Team, N>;

public:
    using Base::column, Base::dominantKey, Base::factor, Base::gather, Base::gradient, Base::input,
        Base::inverseSquare, Base::k, Base::n, Base::pages, Base::parts, Base::plan, Base::residualSquare,
        Base::solution, Base::square, Base::team;
    using Real = typename Team::Real;
    using Value = typename Base::Value;

    PAGEFIT_KERNEL StagedRows(Team& members, const Plan& layout, const PageArrays& inputs)
        : Base{{{members, layout}}, inputs}
    {
    }

    /// Sums Aᴴv and ‖v‖² for the columns v of [A B] from `from`, which is 0 or n, to `end`. With `whitened`,
    /// A Vᴴ stands for A, and the answer is whether one of its rows may dominate.
    PAGEFIT_KERNEL bool sumProducts(int from, int end, bool whitened)
    {
        bool mayDominate = false;
        forEachRowBlock(false, [&](int, int rows, bool first) {
            if (whitened)
                mayDominate = whitenInputs(rows) || mayDominate;
            this->gatherGram(from, end, rows, first, Unweighted{});
        });
        return mayDominate;
    }

    /// Keeps the columns of [A B] from `from` on from passing for zeros where only their squares underflow.
    PAGEFIT_KERNEL void floorSquares(int from)
    {
        forEachRowBlock(false, [&](int, int rows, bool) {
            team.forEachGroup(n() + k() - from, [&](int index, auto& group) {
                const Real floor = this->underflowedShare(group, rows, column(from + index));
                if (group.leads)
                    square(from + index) = atLeast(square(from + index), floor);
            });
        });
    }

    /// Sums ‖r‖² and Aᴴr, with r = b - A x formed afresh from the inputs. The blocks go backwards, so that
    /// the rows still in a cache come first.
    PAGEFIT_KERNEL void sumResiduals(bool seeksDominantRow)
    {
        forEachRowBlock(true, [&](int firstRow, int rows, bool first) {
            if (seeksDominantRow)
                findDominantRow(firstRow, rows);
            gatherResiduals(rows, first);
        });
    }

    /// Calls take(j, output, entry) for the entries of Vᴴ reduced.
    template <class Take>
    PAGEFIT_KERNEL void solve(Take take) const
    {
        team.forEachCell(n(), k(), [&](int j, int output) { take(j, output, this->solved(n(), j, output)); });
    }

protected:
    /// Outputs whose residuals share each value of A that is read.
    static constexpr int together = Team::pairsWork ? 2 : 1;

    template <class Visit>
    PAGEFIT_KERNEL void forEachRowBlock(bool backwards, Visit visit)
    {
        const int size = plan.order.blockRows;
        const int start = backwards && size < plan.rows ? (plan.rows - 1) / size * size : 0;
        const int step = backwards ? -size : size;
        PAGEFIT_ROLLED
        for (int firstRow = start; firstRow >= 0 && firstRow < plan.rows; firstRow += step) {
            const int rows = plan.rows - firstRow < size ? plan.rows - firstRow : size;
            if (m_stagedRow != firstRow || m_outputsAreSpent)
                this->stageRows(pages, firstRow, rows, firstRow + step < plan.rows ? firstRow + step : -1,
                                !m_outputsAreSpent || m_stagedRow != firstRow);
            m_stagedRow = firstRow;
            m_outputsAreSpent = false;
            visit(firstRow, rows, firstRow == start);
        }
    }

    /// The rows share each entry of V that is read. They may be the same.
    PAGEFIT_KERNEL void whitenTwoRows(int row, int other)
    {
        PAGEFIT_ROLLED
        for (int l = n() - 1; l >= 0; --l) {
            Value first = this->zero();
            Value second = this->zero();
            PAGEFIT_UNROLL_FIXED
            for (int j = 0; j < l; ++j) {
                first = plusTimesConj(first, column(j)[row], factor(l, j));
                second = plusTimesConj(second, column(j)[other], factor(l, j));
            }
            first = plusScaled(first, column(l)[row], this->variance(l));
            second = plusScaled(second, column(l)[other], this->variance(l));
            column(l)[row] = first;
            column(l)[other] = second;
        }
    }

    /// Replaces the staged A by A Vᴴ, and tells whether a row of that is long enough to dominate.
    PAGEFIT_KERNEL bool whitenInputs(int rows)
    {
        const auto entry = [&](auto row, int l) { return this->whitened(row, l, this->variance(l)); };
        if constexpr (Team::readsInPlace)
            team.block.updateInputs(rows, entry);
        else if constexpr (N == 0 && Team::pairsWork)
            team.forEach((rows + 1) / 2, [&, half = (rows + 1) / 2](int row) {
                whitenTwoRows(row, row + half < rows ? row + half : row);
            });
        else
            team.forEach(rows, [&](int row) {
                PAGEFIT_ROLLED
                for (int l = n() - 1; l >= 0; --l)
                    column(l)[row] = entry(row, l);
            });
        m_stagedRow = -1;
        return team.anyRow(rows, [&](auto row) {
            decltype(input(0)[row].re) total(0);
            PAGEFIT_SERIES
            for (int j = 0; j < n(); ++j)
                total = plusDot(total, input(j)[row], input(j)[row]);
            return total > decltype(total)(dominantLeverage - 0.1);
        });
    }

    PAGEFIT_KERNEL void gatherResiduals(int rows, bool first)
    {
        if constexpr (N > 0) {
            team.forEachGroup(k(), [&](int output, auto& group) {
                auto sums = group.template sum<parts * N + 1>(rows, [&](auto row, auto& sum) {
                    const auto rest = this->residual(row, output);
                    PAGEFIT_UNROLL
                    for (int j = 0; j < N; ++j)
                        sum.addConjProduct(parts * j, input(j)[row], rest);
                    sum[parts * N] = plusDot(sum[parts * N], rest, rest);
                });
                if (!group.leads)
                    return;
                PAGEFIT_UNROLL
                for (int j = 0; j < N; ++j)
                    gather(gradient(j, output), sums.template value<parts>(parts * j), first);
                gather(residualSquare(output), sums[parts * N], first);
            });
        } else {
            stageResiduals(rows);
            this->gatherProducts(n(), n() + k(), rows, first, Unweighted{},
                                 [&](int vector) -> Real& { return residualSquare(vector - n()); });
        }
    }

    /// Every tile of columns needs r, which takes the place of the staged B.
    PAGEFIT_KERNEL void stageResiduals(int rows)
    {
        if constexpr (Team::readsInPlace)
            team.block.updateOutputs(rows, [&](auto rest, auto row, int output, int j) {
                return minusProduct(rest, input(j)[row], solution(j, output));
            });
        else
            team.forEachCell((k() + together - 1) / together, rows, [&](int item, int row) {
                const auto outputOf = [&](int v) {
                    return item * together + v < k() ? item * together + v : k() - 1;
                };
                Value rest[together];
                PAGEFIT_UNROLL
                for (int v = 0; v < together; ++v)
                    rest[v] = column(n() + outputOf(v))[row];
                PAGEFIT_SERIES
                for (int j = 0; j < n(); ++j) {
                    PAGEFIT_UNROLL
                    for (int v = 0; v < together; ++v)
                        rest[v] = minusProduct(rest[v], input(j)[row], solution(j, outputOf(v)));
                }
                PAGEFIT_UNROLL
                for (int v = 0; v < together; ++v)
                    column(n() + outputOf(v))[row] = rest[v];
            });
        m_outputsAreSpent = true;
    }

    PAGEFIT_KERNEL bool anyRowMayDominate(int rows)
    {
        const Real safeSquare = this->harmlessRowSquare();
        return team.anyRow(rows, [&](auto row) {
            using RowReal = decltype(input(0)[row].re);
            RowReal total(0);
            const int columns = n();
            PAGEFIT_UNROLL_FIXED
            for (int j = 0; j < columns; ++j)
                total = mulAdd(squared(input(j)[row]), RowReal(inverseSquare(j)), total);
            return total > RowReal(safeSquare);
        });
    }

    PAGEFIT_KERNEL void findDominantRow(int firstRow, int rows)
    {
        if (n() > 3 && !anyRowMayDominate(rows))
            return;
        if (!team.anyRow(rows, [&](auto row) { return dominates(this->leverage(row)); }))
            return;
        team.forEachGroup(1, [&](int, auto& group) {
            const Real key = group.largest(
                rows, [&](int row) { return dominanceKey(this->leverage(row), firstRow + row); });
            if (group.leads)
                dominantKey() = atLeast(dominantKey(), key);
        });
    }

    int m_stagedRow = -1;
    bool m_outputsAreSpent = false; ///< the staged B has made way for the residuals
};

} // namespace pagefit
