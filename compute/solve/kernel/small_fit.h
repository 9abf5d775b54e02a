#pragma once

#include "compute/solve/kernel/page_verdict.h"
#include "compute/solve/kernel/small_factor.h"
#include "compute/solve/kernel/staged_page.h"

namespace pagefit {

/// The steps of PageFit for a page with few columns that is staged whole. On such a page the algebra costs
/// more than the sums, so every member does it for itself in registers, and none waits for another.
template <class Team, int N>
class SmallFit : StagedPage<Team, N> {
    using Page = StagedPage<Team, N>;
    using Page::column, Page::k, Page::parts, Page::plan, Page::team;
    using Real = typename Team::Real;
    using Mask = typename Team::Mask;
    using Value = typename Page::Value;
    using Factor = SmallFactor<parts, Real, N>;
    using Vector = typename Factor::Vector;
    using Gram = typename Factor::Gram;

    /// A chain of the Gram's sums holds an eighth of the rows or so, which among more columns could dominate.
    static constexpr bool screensByChains = N <= 3 && requires { Team::showsChains; };

public:
    PAGEFIT_KERNEL SmallFit(Team& members, const Plan& layout, const PageArrays& pages,
                            const FitArrays& results)
        : Page{members, layout}, m_pages(pages), m_results(results)
    {
    }

    PAGEFIT_KERNEL void run()
    {
        this->stageRows(m_pages, 0, plan.rows);
        m_rowsUsed = this->rowsUsed(m_pages);
        Factor factor(plainGram());
        Mask passed = factor.inverseTrace < Real(maxInverseTrace);
        if (team.any(!passed)) [[unlikely]]
            passed = refine(factor, !passed);
        Real dominantRow(0);
        if (!m_results.isPlain()) {
            m_inverseEigenvalue = eigenvalueBound(factor.inverseTrace - m_live);
            dominantRow = dominantRowOf(findDominantRow(factor), m_rowsUsed, N);
        }
        team.forEachGroup(k(), [&](int output, auto& group) { fitOutput(factor, output, group); });

        PAGEFIT_UNROLL
        for (int j = 0; j < N; ++j)
            passed = passed && (inSafeRange(factor.square[j]) || factor.square[j] == Real(0));
        const Real worstError = team.largestOfMembers(m_worstError);
        passed = passed && m_rowsUsed >= m_live && worstError < Real(HUGE_VAL);
        if (m_results.isPlain()) {
            team.forEach(1, [&](int) { team.write(m_results.status, 1, 0, statusOf(passed, m_live, N)); });
            return;
        }
        const auto verdict =
            PageVerdict<Real>::of(passed, m_live, N, conditionBound(m_inverseEigenvalue, factor.coupling),
                                  worstError, team.largestOfMembers(m_worstBound), dominantRow);
        team.forEach(1, [&](int) { verdict.write(team, m_results); });
        team.forEach(
            N, [&](int j) { team.write(m_results.columnNorm, N, j, squareRoot(pick(factor.square, j))); });
    }

private:
    /// values[index], without the indexing that would move the array out of registers.
    PAGEFIT_KERNEL static Real pick(const Real (&values)[N], int index)
    {
        Real picked = values[0];
        PAGEFIT_UNROLL
        for (int j = 1; j < N; ++j)
            picked = index == j ? values[j] : picked;
        return picked;
    }

    PAGEFIT_KERNEL Vector inputs(int row) const
    {
        Vector values;
        PAGEFIT_UNROLL
        for (int j = 0; j < N; ++j)
            values[j] = column(j)[row];
        return values;
    }

    PAGEFIT_KERNEL Gram plainGram()
    {
        const auto add = [&](int row, Gram& sums) {
            Page::addToTriangle(
                sums, [&](int j) { return column(j)[row]; }, [](Value value) { return value; });
        };
        if constexpr (screensByChains) {
            PAGEFIT_UNROLL
            for (int j = 0; j < N; ++j)
                m_greatestOfChains[j] = Real(0);
            return team.template sumShowingChains<Page::triangleSums>(plan.rows, add, [&](const Gram& chain) {
                PAGEFIT_UNROLL
                for (int j = 0; j < N; ++j)
                    m_greatestOfChains[j] =
                        atLeast(m_greatestOfChains[j], chain.values[placeInTriangle<parts>(j, j)]);
            });
        } else {
            return team.template sumTogether<Page::triangleSums>(plan.rows, add);
        }
    }

    /// That of A Vᴴ.
    PAGEFIT_KERNEL Gram whitenedGram(const Factor& factor) const
    {
        return team.template sumTogether<Page::triangleSums>(plan.rows, [&](int row, auto& sums) {
            Vector values = inputs(row);
            PAGEFIT_UNROLL
            for (int l = N - 1; l >= 0; --l)
                values[l] = factor.whitened(l, values);
            Page::addToTriangle(
                sums, [&](int j) { return values[j]; }, [](Value value) { return value; });
        });
    }

    /// Makes the factor of the hard pages as good as QR's, and leaves the others' as it is. A column of zeros
    /// gets 1 on the diagonal, and no more. Tells whether the factor can be trusted.
    PAGEFIT_KERNEL Mask refine(Factor& factor, Mask hard)
    {
        Real square[N];
        Mask anyDead{};
        PAGEFIT_UNROLL
        for (int j = 0; j < N; ++j) {
            square[j] = factor.square[j];
            anyDead = anyDead || square[j] == Real(0);
            m_live = m_live - choose(square[j] == Real(0), Real(1), Real(0));
        }
        const auto factorOf = [&](Gram gram, Real shift) {
            PAGEFIT_UNROLL
            for (int j = 0; j < N; ++j) {
                Real& diagonal = gram[placeInTriangle<parts>(j, j)];
                diagonal = choose(square[j] == Real(0), Real(1), mulAdd(diagonal, shift, diagonal));
            }
            return Factor(gram);
        };
        factor = factorOf(plainGram(), choose(hard, Real(diagonalShift(N)), Real(0)));
        factor.refine(factorOf(whitenedGram(factor), Real(0)), hard, square);

        const Mask trusted = clearsRankLimit(factor.inverseTrace, m_rowsUsed, N);
        if (!team.any(anyDead))
            return trusted;
        // Values whose squares underflow must not pass for zeros.
        const Real tiny = team.count(plan.rows, [&](int row) {
            Mask found{};
            PAGEFIT_UNROLL
            for (int j = 0; j < N; ++j)
                found = found || (square[j] == Real(0) && !isZero(column(j)[row]));
            return found;
        });
        return trusted && tiny == Real(0);
    }

    /// For a row whose squares are at most squareOf(column). See PageFit::anyRowMayDominate().
    template <class SquareOf>
    PAGEFIT_KERNEL Mask mayDominate(const Factor& factor, SquareOf squareOf) const
    {
        Real total(0);
        PAGEFIT_UNROLL
        for (int j = 0; j < N; ++j)
            total = mulAdd(squareOf(j), factor.inverseSquare[j], total);
        return total * m_inverseEigenvalue > Real(dominantLeverage - 0.1);
    }

    PAGEFIT_KERNEL Real findDominantRow(const Factor& factor)
    {
        if (plan.rows < 4 * N)
            return Real(0);
        if constexpr (screensByChains)
            if (!team.any(mayDominate(factor, [&](int j) { return m_greatestOfChains[j]; })))
                return Real(0);
        if (N > 3 && plan.rows >= 10 * N)
            if (!team.anyRow(plan.rows, [&](int row) {
                    return mayDominate(factor, [&](int j) { return squared(column(j)[row]); });
                }))
                return Real(0);
        if (!team.anyRow(plan.rows,
                         [&](int row) { return factor.leverage(inputs(row)) > Real(dominantLeverage); }))
            return Real(0);
        Real key(0);
        team.forEach(plan.rows,
                     [&](int row) { key = atLeast(key, dominanceKey(factor.leverage(inputs(row)), row)); });
        return team.largestOfMembers(key);
    }

    /// Sets `gradient` to Aᴴv and returns ‖v‖², where v is valueOf(row, that row of A).
    template <class Group, class ValueOf>
    PAGEFIT_KERNEL Real correlate(Group& group, Vector& gradient, ValueOf valueOf) const
    {
        auto sums = group.template sum<parts * N + 1>(plan.rows, [&](int row, auto& sum) {
            const Vector a = inputs(row);
            const Value value = valueOf(row, a);
            PAGEFIT_UNROLL
            for (int j = 0; j < N; ++j)
                sum.addConjProduct(parts * j, a[j], value);
            sum[parts * N] = plusDot(sum[parts * N], value, value);
        });
        PAGEFIT_UNROLL
        for (int j = 0; j < N; ++j)
            gradient[j] = sums.template value<parts>(parts * j);
        return sums[parts * N];
    }

    template <class Group>
    PAGEFIT_KERNEL void fitOutput(const Factor& factor, int output, Group& group)
    {
        const Value* b = column(N + output);
        Vector gradient;
        OutputSquares<Real> squares;
        squares.measured = correlate(group, gradient, [&](int row, const Vector&) { return b[row]; });
        if (team.any(squares.measured == Real(0)))
            squares.measured = atLeast(squares.measured, this->underflowedShare(group, plan.rows, b));

        Vector reduced = factor.reduced(gradient);
        Vector x;
        PAGEFIT_UNROLL
        for (int j = 0; j < N; ++j)
            x[j] = factor.solved(j, reduced);
        for (int step = 0;; ++step) {
            squares.residual = correlate(group, gradient, [&](int row, const Vector& a) {
                Value rest = b[row];
                PAGEFIT_UNROLL
                for (int j = 0; j < N; ++j)
                    rest = minusProduct(rest, a[j], x[j]);
                return rest;
            });
            reduced = factor.reduced(gradient);
            squares.solution = squares.slope = squares.step = Real(0);
            PAGEFIT_UNROLL
            for (int j = 0; j < N; ++j)
                squares.addColumn(x[j], gradient[j], reduced[j], factor.square[j], factor.inverseSquare[j]);
            const Real error = squares.error();
            const Mask due = error > Real(squaredTargetError);
            if (step == maxCorrections || !team.any(due)) {
                report(factor, output, group.leads, x, squares, squareRoot(error));
                return;
            }
            PAGEFIT_UNROLL
            for (int j = 0; j < N; ++j)
                x[j] = choose(due, x[j] + factor.solved(j, reduced), x[j]);
        }
    }

    PAGEFIT_KERNEL void report(const Factor& factor, int output, bool leads, const Vector& x,
                               const OutputSquares<Real>& squares, Real error)
    {
        m_worstError = atLeast(m_worstError, errorIfPassing(error, squares.measured, m_rowsUsed, N));
        PAGEFIT_UNROLL
        for (int j = 0; j < N; ++j)
            if (leads)
                this->writeSolution(m_results, output * N + j, x[j]);
        if (m_results.isPlain())
            return;
        m_worstBound =
            atLeast(m_worstBound, forwardErrorBound(error, m_inverseEigenvalue, squares.solution,
                                                    squares.measured, squares.residual, unitRoundoff));
        if (!leads)
            return;
        team.write(m_results.relres, k(), output, relativeResidual(squares.residual, squares.measured));
        const Real freedom = choose(m_live < Real(N), Real(0), m_rowsUsed - Real(N));
        const Real noise = squares.residual / freedom;
        PAGEFIT_UNROLL
        for (int j = 0; j < N; ++j)
            team.write(m_results.standardError, N * k(), output * N + j,
                       choose(freedom > Real(0), squareRoot(noise * factor.variance[j]), Real(NAN)));
    }

    const PageArrays& m_pages;
    const FitArrays& m_results;
    Real m_rowsUsed{0};
    Real m_live{N}; ///< columns that are not all zero
    Real m_inverseEigenvalue{0};
    Real m_greatestOfChains[N]; ///< the greatest square of a column that one chain has summed
    Real m_worstError{0};       ///< over this member's outputs; infinite where one does not pass
    Real m_worstBound{0};
};

} // namespace pagefit
