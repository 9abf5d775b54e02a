#pragma once

#include "compute/solve/kernel/page_algebra.h"
#include "compute/solve/kernel/page_verdict.h"

namespace pagefit {

/// Fits and checks a page with m >= n. It solves through the Gram matrix, which takes one pass over the
/// inputs and changes none. The check makes a second pass, and its by-product Aᴴr is just what corrects the
/// answer where the Gram matrix cost digits. A page is passed on the check's evidence alone.
template <class Team, int N>
class PageFit : PageAlgebra<Team, N> {
    using Algebra = PageAlgebra<Team, N>;
    using Algebra::column, Algebra::factor, Algebra::gather, Algebra::gradient, Algebra::input, Algebra::k,
        Algebra::n, Algebra::plan, Algebra::reduced, Algebra::solution, Algebra::square, Algebra::team;
    using Real = typename Team::Real;
    using Mask = typename Team::Mask;
    using Value = Pair<Real>;

public:
    PAGEFIT_KERNEL PageFit(Team& members, const Plan& layout, const PageArrays& pages,
                           const FitArrays& results)
        : Algebra{{members, layout}}, m_pages(pages), m_results(results)
    {
    }

    PAGEFIT_KERNEL void run()
    {
        const Real rowsUsed = this->rowsUsed(m_pages);
        forEachRowBlock([&](int, int rows, bool first) { this->gatherGram(rows, first, Unweighted{}); });
        measureColumns();
        this->factorise(n());
        this->reduce(n());
        for (int step = 0; step <= maxCorrections; ++step) {
            correct(step == 0);
            forEachRowBlock([&](int firstRow, int rows, bool first) {
                if (step == 0 && plan.rows >= 4 * n())
                    findDominantRow(firstRow, rows);
                gatherResiduals(rows, first);
            });
            this->reduce(n());
            if (!team.any(check()))
                break;
        }
        writeResults(rowsUsed);
    }

private:
    PAGEFIT_KERNEL Real& inverseSquare(int j) const { return this->perColumn(1, j); }
    PAGEFIT_KERNEL Real& coupling(int j) const { return this->perColumn(2, j); }
    PAGEFIT_KERNEL Real& residualSquare(int output) const { return this->perOutput(0, output); }
    PAGEFIT_KERNEL Real& squaredError(int output) const { return this->perOutput(1, output); }
    PAGEFIT_KERNEL Real& backwardError(int output) const { return this->perOutput(3, output); }
    /// ‖y‖², until writeResults() puts the error bound here.
    PAGEFIT_KERNEL Real& solutionSquare(int output) const { return this->perOutput(2, output); }
    PAGEFIT_KERNEL Real& dominantKey() const { return team.workspace[plan.perPage + 1]; }

    template <class Visit>
    PAGEFIT_KERNEL void forEachRowBlock(Visit visit)
    {
        const int step = plan.order.blockRows;
        for (int firstRow = 0; firstRow < plan.rows; firstRow += step) {
            const int rows = plan.rows - firstRow < step ? plan.rows - firstRow : step;
            if (m_stagedRow != firstRow)
                this->stageRows(m_pages, firstRow, rows);
            m_stagedRow = firstRow;
            visit(firstRow, rows, firstRow == 0);
        }
    }

    PAGEFIT_KERNEL void measureColumns()
    {
        Mask anySilent{};
        team.forEach(n() + k(), [&](int j) {
            if (j < n())
                inverseSquare(j) = Real(1) / square(j);
            else
                anySilent = anySilent || square(j) == Real(0);
        });
        team.forEach(n(), [&](int j) {
            Real sum(0);
            for (int i = 0; i < j; ++i)
                sum = mulAdd(squared(factor(i, j)), inverseSquare(i), sum);
            coupling(j) = sum * inverseSquare(j);
            if (j == 0)
                dominantKey() = Real(0);
        });
        if (team.any(anySilent))
            exposeUnderflow();
    }

    PAGEFIT_KERNEL void exposeUnderflow()
    {
        forEachRowBlock([&](int, int rows, bool) {
            team.forEachGroup(k(), [&](int output, auto& group) {
                const Real floor = this->underflowedShare(group, rows, column(n() + output));
                if (group.leads)
                    square(n() + output) = atLeast(square(n() + output), floor);
            });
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
            // Every tile of columns needs r, so it takes the place of the staged B.
            replaceOutputsByResiduals(rows);
            this->gatherProducts(n(), rows, first, Unweighted{},
                                 [&](int vector) -> Real& { return residualSquare(vector - n()); });
        }
    }

    PAGEFIT_KERNEL void replaceOutputsByResiduals(int rows)
    {
        if constexpr (Team::readsInPlace)
            team.block.updateOutputs(rows, [&](auto rest, auto row, int output, int j) {
                return minusProduct(rest, input(j)[row], solution(j, output));
            });
        else
            team.forEachCell(k(), rows, [&](int output, int row) {
                column(n() + output)[row] = this->residual(row, output);
            });
        m_stagedRow = -1;
    }

    /// A leverage is at most the squared norm of its row of S times the largest eigenvalue of (SᴴS)⁻¹. That
    /// takes n steps and not n², and clears most pages.
    PAGEFIT_KERNEL bool anyRowMayDominate(int rows)
    {
        const Real safeSquare =
            Real(dominantLeverage - 0.1) / eigenvalueBound(this->inverseTrace() - Real(n()));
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
        const Real trace = this->inverseTrace();
        const Real inverseEigenvalue = eigenvalueBound(trace - Real(n()));
        const Real freedom = rowsUsed - Real(n());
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
        team.forEach(1, [&](int) { writeVerdict(rowsUsed, trace, inverseEigenvalue); });
    }

    PAGEFIT_KERNEL void writeVerdict(Real rowsUsed, Real trace, Real inverseEigenvalue)
    {
        Mask passed = trace < Real(maxInverseTrace) && rowsUsed >= Real(n());
        Real totalCoupling(0);
        for (int j = 0; j < n(); ++j) {
            passed = passed && inSafeRange(square(j));
            totalCoupling = mulAdd(Real(2), coupling(j), totalCoupling);
        }
        Real worstError(0);
        Real worstBound(0);
        for (int output = 0; output < k(); ++output) {
            passed = passed && outputPasses(backwardError(output), square(n() + output), rowsUsed, n());
            worstError = atLeast(worstError, backwardError(output));
            worstBound = atLeast(worstBound, solutionSquare(output));
        }
        const PageVerdict<Real> verdict{choose(passed, Real(statusOk), Real(statusUndecided)),
                                        Real(n()),
                                        conditionBound(inverseEigenvalue, totalCoupling),
                                        worstError,
                                        worstBound,
                                        dominantRowOf(dominantKey(), rowsUsed, n())};
        verdict.write(team, m_results);
    }

    const PageArrays& m_pages;
    const FitArrays& m_results;
    int m_stagedRow = -1;
};

} // namespace pagefit
