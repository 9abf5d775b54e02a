#pragma once

#include "compute/solve/kernel/page_algebra.h"
#include "compute/solve/kernel/page_verdict.h"

namespace pagefit {

/// Fits and checks a small square page by Householder's reflections, as A = Q L. Such a page is seldom well
/// conditioned, so the Gram matrix would cost it a correction, and twice the arithmetic in all.
/// Each member holds one column of [A B] in registers, and takes it through the reflections of the columns of
/// A to its right. Members may go in step, if there are at least n, or one after another.
/// N is n or n + 1 for the former, and 0 for the latter.
template <class Team, int N>
class SquareFit : PageAlgebra<Team, 0> {
    using Algebra = PageAlgebra<Team, 0>;
    using Algebra::column, Algebra::k, Algebra::n, Algebra::plan, Algebra::square, Algebra::team,
        Algebra::zero;
    using Real = typename Team::Real;
    using Mask = typename Team::Mask;
    using Value = typename Algebra::Value;
    using Column = Value[N > 0 ? N : maxSquareColumns];
    static constexpr bool inStep = N > 0;
    /// Each reflection of a column waits for the last, so a member on its own takes several columns in turn.
    static constexpr int held = inStep ? 1 : 4;

public:
    PAGEFIT_KERNEL SquareFit(Team& members, const Plan& layout, const PageArrays& pages,
                             const FitArrays& results)
        : Algebra{{members, layout}}, m_pages(pages), m_results(results)
    {
    }

    PAGEFIT_KERNEL void run()
    {
        this->stageRows(m_pages, 0, n());
        forEach(n() + k(), [&](int j, auto& group) { measure(j, group); });
        PAGEFIT_ROLLED
        for (int step = 0; step <= maxCorrections; ++step) {
            const int inputs = step == 0 ? n() : 0;
            forEach((inputs + k() + held - 1) / held,
                    [&](int item, auto& group) { solve(item * held, inputs, group.leads); });
            if (!team.any(check()))
                break;
        }
        writeResults();
    }

private:
    /// The reflection that clears column p above its diagonal is I - s u uᴴ. Here lie u's p + 1 entries, and
    /// s.
    PAGEFIT_KERNEL Value* reflector(int p) const { return this->values() + plan.factor + p * (p + 2); }
    PAGEFIT_KERNEL Value& lower(int i, int j) const { return reflector(i)[i + 2 + j]; }
    PAGEFIT_KERNEL Value* solution(int output) const { return column(n() + k() + output); }
    PAGEFIT_KERNEL Value* residual(int output) const { return column(n() + 2 * k() + output); }

    /// The squared norm of a column of L⁻¹, in the units of S. Their sum is the trace of (SᴴS)⁻¹.
    PAGEFIT_KERNEL Real& shareOfTrace(int j) const { return this->perColumn(0, j); }
    PAGEFIT_KERNEL Real& inverseDiagonal(int j) const { return this->perColumn(1, j); }
    /// Once X is final.
    PAGEFIT_KERNEL Real& inverseSquare(int j) const { return inverseDiagonal(j); }
    PAGEFIT_KERNEL Real& coupling(int j) const { return this->perColumn(2, j); }
    PAGEFIT_KERNEL Real& residualSquare(int output) const { return this->perOutput(0, output); }
    PAGEFIT_KERNEL Real& squaredError(int output) const { return this->perOutput(1, output); }
    PAGEFIT_KERNEL Real& solutionSquare(int output) const { return this->perOutput(2, output); }

    /// Calls visit(i) for i from `first` up to n. On a GPU each i is a constant, and so can name a register.
    template <class Visit>
    PAGEFIT_KERNEL void upToN(int first, Visit visit) const
    {
        PAGEFIT_UNROLL_ON_GPU
        for (int i = first; i < (inStep ? N : n()); ++i)
            if (has(i))
                visit(i);
    }
    PAGEFIT_KERNEL bool has(int i) const { return !inStep || i < N - 1 || i < n(); }

    /// Unlike the team's own, it has work for all members, however many they are.
    template <class Body>
    PAGEFIT_KERNEL void forEach(int count, Body body)
    {
        team.forEachGroup(count, body);
        team.synchronise();
    }

    template <class Group>
    PAGEFIT_KERNEL void measure(int j, Group& group)
    {
        const Value* const values = column(j);
        Real sum = group.template sum<1>(
            n(), [&](int row, auto& sums) { sums[0] = plusDot(sums[0], values[row], values[row]); })[0];
        if (team.any(sum == Real(0)))
            sum = atLeast(sum, this->underflowedShare(group, n(), values));
        if (group.leads)
            square(j) = sum;
    }

    /// The diagonal entry is real, and has the sign that keeps u clear of cancellation.
    PAGEFIT_KERNEL void makeReflector(const Column& own, int p) const
    {
        Value* const u = reflector(p);
        Real sum = squared(own[p]);
        PAGEFIT_UNROLL_ON_GPU
        for (int i = 0; i < p; ++i) {
            sum = plusDot(sum, own[i], own[i]);
            u[i] = own[i];
        }
        const Real norm = squareRoot(sum);
        const Real diagonal = choose(own[p].re < Real(0), norm, Real(0) - norm);
        Value last = own[p];
        last.re = last.re - diagonal;
        u[p] = last;
        const Real size = squared(last);
        const Real inverse = Real(1) / (diagonal * size);
        u[p + 1] = scaled(negatedConjugate(last), inverse);
        lower(p, p) = Algebra::fromReal(diagonal);
        inverseDiagonal(p) = inverse * size;
    }

    PAGEFIT_KERNEL void reflect(Column& own, int p) const
    {
        const Value* const u = reflector(p);
        Value sum = zero();
        PAGEFIT_UNROLL_ON_GPU
        for (int i = 0; i <= p; ++i)
            sum = plusConjProduct(sum, u[i], own[i]);
        sum = plusProduct(zero(), sum, u[p + 1]);
        PAGEFIT_UNROLL_ON_GPU
        for (int i = 0; i <= p; ++i)
            own[i] = minusProduct(own[i], u[i], sum);
    }

    /// Takes up some columns: those of A from the last to the first, if there are `inputs`, and then those of
    /// B or of the residual. It makes the columns of L and L⁻¹ from the former, and makes or corrects X.
    PAGEFIT_KERNEL void solve(int firstItem, int inputs, bool writes) const
    {
        const int count = held > 1 && inputs + k() - firstItem < held ? inputs + k() - firstItem : held;
        const auto columnOf = [&](int c) {
            return firstItem + c < inputs ? n() - 1 - firstItem - c : n() + firstItem + c - inputs;
        };
        Column own[held];
        for (int c = 0; c < count; ++c) {
            const Value* const source = inputs > 0 ? column(columnOf(c)) : residual(columnOf(c) - n());
            upToN(0, [&](int i) { own[c][i] = source[i]; });
        }
        PAGEFIT_UNROLL_ON_GPU
        for (int p = (inStep ? N : n()) - 1; p >= 0; --p)
            for (int c = 0; c < count && has(p); ++c) {
                const int j = columnOf(c);
                if (j == p && writes)
                    makeReflector(own[c], p);
                team.synchronise();
                if (inStep || j < p || j >= n())
                    reflect(own[c], p);
                if (j < p && writes)
                    lower(p, j) = own[c][p];
            }
        for (int c = 0; c < count; ++c)
            substitute(own[c], columnOf(c), writes, inputs == 0);
    }

    PAGEFIT_KERNEL void substitute(Column& own, int j, bool writes, bool corrects) const
    {
        const bool isInput = j < n();
        const int output = j - n();
        // The rows above are zeros, and their part of L may be yet to come.
        const int first = !inStep && isInput ? j : 0;
        Real size(0);
        upToN(first, [&](int i) {
            Value sum = isInput ? Algebra::fromReal(Real(i == j ? 1 : 0)) : own[i];
            PAGEFIT_UNROLL_ON_GPU
            for (int l = first; l < i; ++l)
                sum = minusProduct(sum, lower(i, l), own[l]);
            // Added to zero, the imaginary parts of a real page keep their sign.
            Value value = own[i] = plusScaled(zero(), sum, inverseDiagonal(i));
            if (!isInput && writes) {
                Value& x = solution(output)[i];
                if (corrects) [[unlikely]]
                    value = choose(squaredError(output) > Real(squaredTargetError), x + value, x);
                x = value;
            }
            size = mulAdd(squared(value), square(i), size);
        });
        if (writes)
            (isInput ? shareOfTrace(j) : solutionSquare(output)) = size;
    }

    /// The equations can all be met, so the residual itself bounds the backward error. Tells whether a
    /// correction is due.
    PAGEFIT_KERNEL Mask check()
    {
        forEach(n(), [&](int row, auto& group) {
            Column inputs;
            upToN(0, [&](int j) { inputs[j] = column(j)[row]; });
            PAGEFIT_ROLLED
            for (int output = 0; output < k(); ++output) {
                const Value* const x = solution(output);
                Value rest = column(n() + output)[row];
                upToN(0, [&](int j) { rest = minusProduct(rest, inputs[j], x[j]); });
                if (group.leads)
                    residual(output)[row] = rest;
            }
        });
        Mask due{};
        team.forEach(k(), [&](int output) {
            const Value* const values = residual(output);
            Real rest(0);
            upToN(0, [&](int row) { rest = plusDot(rest, values[row], values[row]); });
            residualSquare(output) = rest;
            squaredError(output) = consistentError(rest, solutionSquare(output), square(n() + output));
            due = due || squaredError(output) > Real(squaredTargetError);
        });
        return due;
    }

    /// Half the sum of |(SᴴS)(i, j)|² off the diagonal, a column at a time. AᴴA is LᴴL.
    PAGEFIT_KERNEL void measureCoupling()
    {
        team.forEach(n(), [&](int j) { inverseSquare(j) = Real(1) / square(j); });
        forEach(n(), [&](int j, auto& group) {
            Real total(0);
            PAGEFIT_ROLLED
            for (int i = 0; i < j; ++i) {
                Value sum = zero();
                PAGEFIT_ROLLED
                for (int l = j; l < n(); ++l)
                    sum = plusConjProduct(sum, lower(l, i), lower(l, j));
                total = mulAdd(squared(sum), inverseSquare(i), total);
            }
            if (group.leads)
                coupling(j) = total * inverseSquare(j);
        });
    }

    PAGEFIT_KERNEL void writeResults()
    {
        const bool plain = m_results.isPlain();
        forEach(n(), [&](int j, auto& group) {
            PAGEFIT_ROLLED
            for (int output = 0; output < (group.leads ? k() : 0); ++output) {
                this->writeSolution(m_results, output * n() + j, solution(output)[j]);
                if (!plain)
                    team.write(m_results.standardError, n() * k(), output * n() + j, Real(NAN));
            }
        });
        const Real rowsUsed = this->rowsUsed(m_pages);
        Real trace(0);
        Mask passed = rowsUsed == Real(n());
        upToN(0, [&](int j) {
            trace = trace + shareOfTrace(j);
            passed = passed && inSafeRange(square(j));
        });
        const Real inverseEigenvalue = plain ? Real(0) : eigenvalueBound(trace - Real(n()));
        Real worstError(0);
        Real worstBound(0);
        team.forEach(k(), [&](int output) {
            const Real measured = square(n() + output);
            const Real error = squareRoot(squaredError(output));
            worstError = atLeast(worstError, errorIfPassing(error, measured, rowsUsed, n()));
            if (plain)
                return;
            worstBound =
                atLeast(worstBound, forwardErrorBound(error, inverseEigenvalue, solutionSquare(output),
                                                      measured, residualSquare(output), unitRoundoff));
            team.write(m_results.relres, k(), output, relativeResidual(residualSquare(output), measured));
        });
        worstError = team.largestOfMembers(worstError);
        passed = passed && clearsRankLimit(trace, rowsUsed, n()) && worstError < Real(HUGE_VAL);
        Real condition(0);
        if (!plain) {
            worstBound = team.largestOfMembers(worstBound);
            measureCoupling();
            Real coupled(0);
            upToN(0, [&](int j) { coupled = mulAdd(Real(2), coupling(j), coupled); });
            condition = conditionBound(inverseEigenvalue, coupled);
            team.forEach(n(),
                         [&](int j) { team.write(m_results.columnNorm, n(), j, squareRoot(square(j))); });
        }
        team.forEach(1, [&](int) {
            PageVerdict<Real>::of(passed, Real(n()), n(), condition, worstError, worstBound, Real(-1))
                .write(team, m_results);
        });
    }

    const PageArrays& m_pages;
    const FitArrays& m_results;
};

} // namespace pagefit
