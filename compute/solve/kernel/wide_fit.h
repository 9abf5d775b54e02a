#pragma once

#include "compute/solve/kernel/page_algebra.h"
#include "compute/solve/kernel/page_verdict.h"

namespace pagefit {

/// Fits and checks a page with m < n whose rows are independent: X = Wᴴ (W Wᴴ)⁻¹ B, the solution of least
/// norm. W is A, or S (A with unit-norm columns) where the columns differ too much in size for the user's
/// units to mean anything. The whole page is staged. A row that is left out gets 1 on the diagonal, and no
/// more.
template <class Team>
class WideFit : PageAlgebra<Team, 0> {
    using Algebra = PageAlgebra<Team, 0>;
    using Algebra::column, Algebra::factor, Algebra::gradient, Algebra::k, Algebra::n, Algebra::plan,
        Algebra::solution, Algebra::square, Algebra::team;
    using Real = typename Team::Real;
    using Mask = typename Team::Mask;
    using Value = Pair<Real>;

public:
    PAGEFIT_KERNEL WideFit(Team& members, const Plan& layout, const PageArrays& pages,
                           const FitArrays& results)
        : Algebra{{members, layout}}, m_pages(pages), m_results(results)
    {
    }

    PAGEFIT_KERNEL void run()
    {
        const Real rowsUsed = this->rowsUsed(m_pages);
        this->stageRows(m_pages, 0, m());
        measureColumns();

        // Rank and condition are those of S.
        factoriseRows();
        Real trace(0);
        for (int row = 0; row < m(); ++row)
            trace = trace + choose(this->leavesOut(m_pages, row), Real(0), this->variance(row));

        Real least = square(0);
        Real most = square(0);
        for (int j = 1; j < n(); ++j) {
            least = atMost(least, square(j));
            most = atLeast(most, square(j));
        }
        const Mask usersUnits = most <= least * Real(1e8) || rowsUsed < Real(2);
        team.forEach(n(), [&](int j) { weight(j) = choose(usersUnits, Real(1) / most, weight(j)); });
        factoriseRows();

        startFromZero();
        for (int step = 0; step <= maxCorrections; ++step) {
            correct();
            if (!team.any(check()))
                break;
        }
        writeResults(rowsUsed, trace);
    }

private:
    PAGEFIT_KERNEL int m() const { return plan.rows; }
    PAGEFIT_KERNEL Real& weight(int j) const { return this->perColumn(1, j); }
    PAGEFIT_KERNEL Real& residualSquare(int output) const { return this->perOutput(0, output); }
    PAGEFIT_KERNEL Real& squaredError(int output) const { return this->perOutput(1, output); }
    PAGEFIT_KERNEL Real& solutionSquare(int output) const { return this->perOutput(2, output); }

    PAGEFIT_KERNEL void measureColumns()
    {
        team.forEach(n() + k(), [&](int j) {
            Real sum(0);
            Mask live{};
            for (int row = 0; row < m(); ++row) {
                const Value value = column(j)[row];
                sum = plusDot(sum, value, value);
                live = live || !isZero(value);
            }
            // Values whose squares underflow must not pass for a dead output.
            square(j) = atLeast(sum, choose(live, Real(belowSafeRange), Real(0)));
            if (j < n()) {
                weight(j) = Real(1) / sum;
                if (!m_results.isPlain())
                    team.write(m_results.columnNorm, n(), j, squareRoot(sum));
            }
        });
    }

    PAGEFIT_KERNEL void factoriseRows()
    {
        team.forEachCell(m(), m(), [&](int upper, int lower) {
            if (upper > lower)
                return;
            Value sum = this->zero();
            for (int j = 0; j < n(); ++j)
                sum = plusConjProduct(sum, column(j)[lower], scaled(column(j)[upper], weight(j)));
            if (upper == lower)
                sum.re = choose(this->leavesOut(m_pages, upper), Real(1), sum.re);
            factor(upper, lower) = sum;
        });
        this->factorise(m());
    }

    /// The first correction of X = 0, whose residual is B, is the solution.
    PAGEFIT_KERNEL void startFromZero()
    {
        team.forEachCell(n(), k(), [&](int j, int output) { solution(j, output) = this->zero(); });
        team.forEachCell(m(), k(),
                         [&](int row, int output) { gradient(row, output) = column(n() + output)[row]; });
        team.forEach(k(), [&](int output) { squaredError(output) = Real(1); });
    }

    PAGEFIT_KERNEL void correct()
    {
        this->reduce(m());
        team.forEachCell(
            m(), k(), [&](int row, int output) { gradient(row, output) = this->solved(m(), row, output); });
        team.forEachCell(n(), k(), [&](int j, int output) {
            Value sum = this->zero();
            for (int row = 0; row < m(); ++row)
                sum = plusConjProduct(sum, column(j)[row], gradient(row, output));
            const Value last = solution(j, output);
            const Value next{mulAdd(sum.re, weight(j), last.re), mulAdd(sum.im, weight(j), last.im)};
            solution(j, output) = choose(squaredError(output) > Real(squaredTargetError), next, last);
        });
    }

    /// The equations can all be met, so the residual itself bounds the backward error.
    PAGEFIT_KERNEL Mask check()
    {
        team.forEachCell(m(), k(),
                         [&](int row, int output) { gradient(row, output) = this->residual(row, output); });
        Mask due{};
        team.forEach(k(), [&](int output) {
            Real rest(0);
            Real size(0);
            for (int row = 0; row < m(); ++row)
                rest = plusDot(rest, gradient(row, output), gradient(row, output));
            for (int j = 0; j < n(); ++j)
                size = mulAdd(squared(solution(j, output)), square(j), size);
            residualSquare(output) = rest;
            solutionSquare(output) = size;
            squaredError(output) = consistentError(rest, size, square(n() + output));
            due = due || squaredError(output) > Real(squaredTargetError);
        });
        return due;
    }

    PAGEFIT_KERNEL void writeResults(Real rowsUsed, Real trace)
    {
        team.forEachCell(k(), n(), [&](int output, int j) {
            this->writeSolution(m_results, output * n() + j, solution(j, output));
            if (!m_results.isPlain())
                team.write(m_results.standardError, n() * k(), output * n() + j, Real(NAN));
        });
        team.forEach(k(), [&](int output) {
            const Real measured = square(n() + output);
            const Real error = squareRoot(squaredError(output));
            this->backwardError(output) = errorIfPassing(error, measured, rowsUsed, n());
            if (m_results.isPlain())
                return;
            this->errorBound(output) = forwardErrorBound(error, trace, solutionSquare(output), measured,
                                                         residualSquare(output), unitRoundoff);
            team.write(m_results.relres, k(), output, relativeResidual(residualSquare(output), measured));
        });
        this->withWorstOutput([&](Real worstError, Real worstBound) {
            Mask passed = trace < Real(maxInverseTrace) && rowsUsed > Real(0) && worstError < Real(HUGE_VAL);
            for (int j = 0; j < n(); ++j)
                passed = passed && inSafeRange(square(j));
            const PageVerdict<Real> verdict{choose(passed, Real(statusRankDeficient), Real(statusUndecided)),
                                            rowsUsed,
                                            squareRoot(Real(n()) * trace),
                                            worstError,
                                            worstBound,
                                            Real(-1)};
            verdict.write(team, m_results);
        });
    }

    const PageArrays& m_pages;
    const FitArrays& m_results;
};

} // namespace pagefit
