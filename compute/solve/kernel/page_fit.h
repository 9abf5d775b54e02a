#pragma once

#include "compute/solve/kernel/page_algebra.h"
#include "compute/solve/kernel/page_verdict.h"

namespace pagefit {

/// Fits and checks a page with m >= n. It solves through the Gram matrix, which takes one pass over the
/// inputs and changes none. The check makes a second pass, and its by-product Aᴴr is just what corrects the
/// answer where the Gram matrix cost digits. A page is passed on the check's evidence alone.
/// A hard page has its factor refined first, from the Gram matrix of A Vᴴ. Its easy neighbours go through the
/// same steps with V = I, which change none of their bits.
template <class Team, int N>
class PageFit : PageAlgebra<Team, N> {
    using Algebra = PageAlgebra<Team, N>;
    using Algebra::column, Algebra::factor, Algebra::gather, Algebra::gradient, Algebra::input, Algebra::k,
        Algebra::n, Algebra::plan, Algebra::reduced, Algebra::solution, Algebra::square, Algebra::team;
    using Real = typename Team::Real;
    using Mask = typename Team::Mask;
    using Value = typename Algebra::Value;

public:
    PAGEFIT_KERNEL PageFit(Team& members, const Plan& layout, const PageArrays& pages,
                           const FitArrays& results)
        : Algebra{{members, layout}}, m_pages(pages), m_results(results)
    {
    }

    PAGEFIT_KERNEL void run()
    {
        const Real rowsUsed = this->rowsUsed(m_pages);
        prepareFactor();
        this->reduce(n());
        PAGEFIT_ROLLED
        for (int step = 0; step <= maxCorrections; ++step) {
            correct(step == 0);
            // Backwards, so that the rows still in a cache come first.
            forEachRowBlock(true, [&](int firstRow, int rows, bool first) {
                if (step == 0 && m_seeksDominantRow)
                    findDominantRow(firstRow, rows);
                gatherResiduals(rows, first);
            });
            this->reduce(n());
            if (!team.any(check()))
                break;
        }
        if (m_results.factor != nullptr)
            team.forEach(plan.factorSize(), [&](int i) { team.write(m_results.factor, 0, i, ofFactor(i)); });
        writeResults(rowsUsed);
    }

private:
    /// Outputs whose residuals share each value of A that is read.
    static constexpr int together = Team::pairsWork && Team::parts == 2 ? 2 : 1;

    enum class Pass { Plain, Shifted, Whitened };

    PAGEFIT_KERNEL Real& inverseSquare(int j) const { return this->perColumn(1, j); }
    PAGEFIT_KERNEL Real& coupling(int j) const { return this->perColumn(2, j); }
    /// Until the factor is ready.
    PAGEFIT_KERNEL Real& keptSquare(int j) const { return reduced(j, 0).re; }
    PAGEFIT_KERNEL Real& ofFactor(int index) const
    {
        return team.workspace[Team::parts * plan.factor + index];
    }
    PAGEFIT_KERNEL Real& residualSquare(int output) const { return this->perOutput(0, output); }
    PAGEFIT_KERNEL Real& squaredError(int output) const { return this->perOutput(1, output); }
    PAGEFIT_KERNEL Real& backwardError(int output) const { return this->perOutput(3, output); }
    /// ‖y‖², until writeResults() puts the error bound here.
    PAGEFIT_KERNEL Real& solutionSquare(int output) const { return this->perOutput(2, output); }
    PAGEFIT_KERNEL Real& dominantKey() const { return team.workspace[plan.perPage + 1]; }
    PAGEFIT_KERNEL Real& inverseTrace() const { return team.workspace[plan.perPage + 2]; }
    PAGEFIT_KERNEL Real& liveColumns() const { return team.workspace[plan.perPage + 3]; }
    /// NaN where a column lies outside the safe range.
    PAGEFIT_KERNEL Real& totalCoupling() const { return team.workspace[plan.perPage + 4]; }

    template <class Visit>
    PAGEFIT_KERNEL void forEachRowBlock(bool backwards, Visit visit)
    {
        const int size = plan.order.blockRows;
        const int start = backwards && size < plan.rows ? (plan.rows - 1) / size * size : 0;
        const int step = backwards ? -size : size;
        PAGEFIT_ROLLED
        for (int firstRow = start; firstRow >= 0 && firstRow < plan.rows; firstRow += step) {
            const int rows = plan.rows - firstRow < size ? plan.rows - firstRow : size;
            if (m_stagedRow != firstRow)
                this->stageRows(m_pages, firstRow, rows, firstRow + step < plan.rows ? firstRow + step : -1);
            m_stagedRow = firstRow;
            visit(firstRow, rows, firstRow == start);
        }
    }

    PAGEFIT_KERNEL void sumOverColumns()
    {
        team.forEach(1, [&](int) {
            Real trace(0);
            Real live(0);
            Real coupled(0);
            PAGEFIT_SERIES
            for (int j = 0; j < n(); ++j) {
                trace = mulAdd(this->variance(j), square(j), trace);
                live = live + choose(square(j) == Real(0), Real(0), Real(1));
                coupled = mulAdd(Real(2), coupling(j), coupled);
            }
            inverseTrace() = trace;
            liveColumns() = live;
            totalCoupling() = coupled;
        });
    }

    /// Leaves V and AᴴB in the workspace. Easy pages take one pass.
    PAGEFIT_KERNEL void prepareFactor()
    {
        const bool known = m_pages.factor != nullptr;
        if (known)
            team.forEach(plan.factorSize(), [&](int i) { ofFactor(i) = Real(m_pages.factor[i]); });
        m_seeksDominantRow = !known && plan.rows >= 4 * n();
        Mask hard{};
        Mask shifted{};
        bool mayDominate = false;
        for (Pass pass = Pass::Plain;;) {
            forEachRowBlock(false, [&](int, int rows, bool first) {
                if (pass == Pass::Whitened)
                    mayDominate = whitenInputs(rows) || mayDominate;
                this->gatherGram(known ? n() : 0, pass == Pass::Plain ? n() + k() : n(), rows, first,
                                 Unweighted{});
            });
            if (pass == Pass::Plain)
                measureColumns(known ? n() : 0);
            if (known)
                return;
            prepareDiagonal(pass, shifted);
            this->factorise(n(), pass == Pass::Whitened);
            sumOverColumns();
            if (pass == Pass::Whitened) {
                // The rows of A Vᴴ tell the leverages well enough, unless V was shifted or set aside.
                m_seeksDominantRow = (team.any(shifted || !hard) || mayDominate) && m_seeksDominantRow;
                return;
            }
            if (pass == Pass::Plain) {
                const Real trace = inverseTrace();
                hard = !(trace < Real(maxInverseTrace));
                if (!team.any(hard))
                    return;
                shifted = !(trace < Real(maxUnshiftedTrace));
            }
            pass = team.any(shifted) && pass == Pass::Plain ? Pass::Shifted : Pass::Whitened;
            if (pass == Pass::Whitened)
                setAsideFactor(hard);
        }
    }

    /// Looks at the columns of [A B] from `from` on.
    PAGEFIT_KERNEL void measureColumns(int from)
    {
        Mask anySilent{};
        team.forEach(n() + k() - from, [&](int index) {
            const int j = from + index;
            anySilent = anySilent || square(j) == Real(0);
            if (j < n())
                inverseSquare(j) = choose(square(j) == Real(0), Real(0), Real(1) / square(j));
        });
        if (!team.any(anySilent))
            return;
        forEachRowBlock(false, [&](int, int rows, bool) {
            team.forEachGroup(n() + k() - from, [&](int index, auto& group) {
                const Real floor = this->underflowedShare(group, rows, column(from + index));
                if (group.leads)
                    square(from + index) = atLeast(square(from + index), floor);
            });
        });
    }

    /// A column of zeros gets 1 on the diagonal, and no more. Later passes get their true square(j) back.
    PAGEFIT_KERNEL void prepareDiagonal(Pass pass, Mask shifted)
    {
        const Real shift = choose(shifted, Real(pass == Pass::Shifted ? diagonalShift(n()) : 0.0), Real(0));
        team.forEach(n(), [&](int j) {
            if (pass == Pass::Plain) {
                Real sum(0);
                PAGEFIT_SERIES
                for (int i = 0; i < j; ++i)
                    sum = mulAdd(squared(factor(i, j)), inverseSquare(i), sum);
                coupling(j) =
                    choose(inSafeRange(square(j)) || square(j) == Real(0), sum * inverseSquare(j), Real(NAN));
                keptSquare(j) = square(j);
            }
            if (j == 0)
                dominantKey() = Real(0);
            square(j) = keptSquare(j);
            Real& diagonal = factor(j, j).re;
            diagonal = choose(square(j) == Real(0), Real(1), mulAdd(diagonal, shift, diagonal));
        });
    }

    /// Moves the diagonal of V out of the way of the next Gram matrix, and makes V = I on easy pages.
    PAGEFIT_KERNEL void setAsideFactor(Mask hard)
    {
        team.forEach(n(), [&](int j) {
            this->variance(j) = choose(hard, factor(j, j).re, Real(1));
            PAGEFIT_SERIES
            for (int i = 0; i < j; ++i)
                factor(j, i) = choose(hard, factor(j, i), this->zero());
        });
    }

    /// The rows share each entry of V that is read. They may be the same.
    PAGEFIT_KERNEL void whitenTwoRows(int row, int other)
    {
        PAGEFIT_ROLLED
        for (int l = n() - 1; l >= 0; --l) {
            Value first = scaled(column(l)[row], this->variance(l));
            Value second = scaled(column(l)[other], this->variance(l));
            PAGEFIT_UNROLL_FIXED
            for (int j = 0; j < l; ++j) {
                first = plusConjProduct(first, factor(l, j), column(j)[row]);
                second = plusConjProduct(second, factor(l, j), column(j)[other]);
            }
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

    PAGEFIT_KERNEL void correct(bool first)
    {
        team.forEachCell(n(), k(), [&](int j, int output) {
            Value next = this->solved(n(), j, output);
            if (!first) {
                const Value last = solution(j, output);
                next = choose(squaredError(output) > Real(squaredTargetError), last + next, last);
            }
            solution(j, output) = next;
        });
    }

    /// Gathers ‖r‖² and Aᴴr, with r = b - A x formed afresh from the inputs.
    PAGEFIT_KERNEL void gatherResiduals(int rows, bool first)
    {
        if constexpr (N > 0) {
            team.forEachGroup(k(), [&](int output, auto& group) {
                auto sums = group.template sum<2 * N + 1>(rows, [&](auto row, auto& sum) {
                    const auto rest = this->residual(row, output);
                    PAGEFIT_UNROLL
                    for (int j = 0; j < N; ++j)
                        sum.addConjProduct(2 * j, input(j)[row], rest);
                    sum[2 * N] = plusDot(sum[2 * N], rest, rest);
                });
                if (!group.leads)
                    return;
                PAGEFIT_UNROLL
                for (int j = 0; j < N; ++j)
                    gather(gradient(j, output), sums.pair(2 * j), first);
                gather(residualSquare(output), sums[2 * N], first);
            });
        } else {
            stageResiduals(rows);
            this->gatherProducts(
                firstResidual(), firstResidual() + k(), rows, first, Unweighted{},
                [&](int vector) -> Real& { return residualSquare(vector - firstResidual()); });
        }
    }

    /// Every tile of columns needs r. It takes the place of the staged B, but a real page has room for both.
    PAGEFIT_KERNEL int firstResidual() const { return Team::parts == 1 ? n() + k() : n(); }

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
                    column(firstResidual() + outputOf(v))[row] = rest[v];
            });
        if (firstResidual() == n())
            m_stagedRow = -1;
    }

    /// A leverage is at most the squared norm of its row of S times the largest eigenvalue of (SᴴS)⁻¹. That
    /// takes n steps and not n², and clears most pages.
    PAGEFIT_KERNEL bool anyRowMayDominate(int rows)
    {
        const Real safeSquare =
            Real(dominantLeverage - 0.1) / eigenvalueBound(inverseTrace() - liveColumns());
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

    /// Bounds each output's backward error, and tells whether a correction is due.
    PAGEFIT_KERNEL Mask check()
    {
        Mask due{};
        team.forEach(k(), [&](int output) {
            OutputSquares<Real> squares{Real(0), square(n() + output), residualSquare(output), Real(0),
                                        Real(0)};
            PAGEFIT_SERIES
            for (int j = 0; j < n(); ++j)
                squares.addColumn(solution(j, output), gradient(j, output), reduced(j, output), square(j),
                                  inverseSquare(j));
            squaredError(output) = squares.error();
            solutionSquare(output) = squares.solution;
            due = due || squaredError(output) > Real(squaredTargetError);
        });
        return due;
    }

    PAGEFIT_KERNEL void writeResults(Real rowsUsed)
    {
        const Real trace = inverseTrace();
        const Real live = liveColumns();
        const Real inverseEigenvalue = eigenvalueBound(trace - live);
        const Real freedom = choose(live < Real(n()), Real(0), rowsUsed - live);
        team.forEach(k(), [&](int output) {
            const Real measured = square(n() + output);
            const Real rest = residualSquare(output);
            team.write(m_results.relres, k(), output, relativeResidual(rest, measured));
            backwardError(output) = squareRoot(squaredError(output));
            solutionSquare(output) = forwardErrorBound(backwardError(output), inverseEigenvalue,
                                                       solutionSquare(output), measured, rest, unitRoundoff);
            residualSquare(output) = rest / freedom;
        });
        team.forEachCell(k(), n(), [&](int output, int j) {
            const int entry = output * n() + j;
            team.write(m_results.x, n() * k(), entry, solution(j, output));
            team.write(
                m_results.standardError, n() * k(), entry,
                choose(freedom > Real(0), squareRoot(residualSquare(output) * this->variance(j)), Real(NAN)));
        });
        team.forEach(n(), [&](int j) { team.write(m_results.columnNorm, n(), j, squareRoot(square(j))); });
        team.forEach(1, [&](int) { writeVerdict(rowsUsed, live, trace, inverseEigenvalue); });
    }

    PAGEFIT_KERNEL void writeVerdict(Real rowsUsed, Real live, Real trace, Real inverseEigenvalue)
    {
        Mask passed = clearsRankLimit(trace, rowsUsed, n()) && rowsUsed >= live && totalCoupling() >= Real(0);
        Real worstError(0);
        Real worstBound(0);
        PAGEFIT_ROLLED
        for (int output = 0; output < k(); ++output) {
            passed = passed && outputPasses(backwardError(output), square(n() + output), rowsUsed, n());
            worstError = atLeast(worstError, backwardError(output));
            worstBound = atLeast(worstBound, solutionSquare(output));
        }
        PageVerdict<Real>::of(passed, live, n(), conditionBound(inverseEigenvalue, totalCoupling()),
                              worstError, worstBound, dominantRowOf(dominantKey(), rowsUsed, n()))
            .write(team, m_results);
    }

    const PageArrays& m_pages;
    const FitArrays& m_results;
    int m_stagedRow = -1;
    bool m_seeksDominantRow = false;
};

} // namespace pagefit
