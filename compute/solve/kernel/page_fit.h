#pragma once

#include "compute/solve/kernel/fit_workspace.h"

namespace pagefit {

/// Fits and checks a page with m >= n. It solves through the Gram matrix, which takes one pass over the
/// inputs and changes none. The check makes a second pass, and its by-product Aᴴr is just what corrects the
/// answer where the Gram matrix cost digits. A page is passed on the check's evidence alone.
/// A hard page has its factor refined first, from the Gram matrix of A Vᴴ. Its easy neighbours go through the
/// same steps with V = I, which change none of their bits.
/// Rows is StagedRows or TiledRows, which make the passes and give the same bits for the same SumOrder.
template <class Rows>
class PageFit : Rows {
    using Rows::backwardError, Rows::dominantKey, Rows::factor, Rows::gradient, Rows::inverseSquare,
        Rows::inverseTrace, Rows::k, Rows::liveColumns, Rows::n, Rows::pages, Rows::plan, Rows::reduced,
        Rows::residualSquare, Rows::solution, Rows::square, Rows::team, Rows::withWorstOutput;
    using Team = std::remove_reference_t<decltype(Rows::team)>;
    using Real = typename Team::Real;
    using Mask = typename Team::Mask;
    using Value = typename Rows::Value;
    static constexpr int N =
        Rows::fixedColumns; // NOLINT(readability-identifier-naming): as the templates' own

public:
    PAGEFIT_KERNEL PageFit(Team& members, const Plan& layout, const PageArrays& inputs,
                           const FitArrays& results)
        : Rows(members, layout, inputs), m_results(results)
    {
    }

    PAGEFIT_KERNEL void run()
    {
        prepareFactor();
        PAGEFIT_ROLLED
        for (int step = 0;; ++step) {
            this->reduce(n());
            if (step > 0)
                if (!team.any(check()) || step > maxCorrections)
                    break;
            correct(step == 0);
            this->sumResiduals(step == 0 && m_seeksDominantRow);
        }
        if (m_results.factor != nullptr)
            team.forEach(plan.factorSize(), [&](int i) { team.write(m_results.factor, 0, i, ofFactor(i)); });
        writeResults(this->rowsUsed(pages));
    }

private:
    enum class Pass { Plain, Shifted, Whitened };

    PAGEFIT_KERNEL Real& coupling(int j) const { return this->perColumn(2, j); }
    /// Until the factor is ready.
    PAGEFIT_KERNEL Real& keptSquare(int j) const { return reduced(j, 0).re; }
    PAGEFIT_KERNEL Real& ofFactor(int index) const
    {
        return team.workspace[Team::parts * plan.factor + index];
    }
    PAGEFIT_KERNEL Real& squaredError(int output) const { return this->perOutput(1, output); }
    /// ‖y‖², until writeResults() puts the error bound here.
    PAGEFIT_KERNEL Real& solutionSquare(int output) const { return this->perOutput(2, output); }
    /// NaN where a column lies outside the safe range.
    PAGEFIT_KERNEL Real& totalCoupling() const { return this->perPage(4); }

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
        const bool known = pages.factor != nullptr;
        if (known)
            team.forEach(plan.factorSize(), [&](int i) { ofFactor(i) = Real(pages.factor[i]); });
        m_seeksDominantRow = !known && !m_results.isPlain() && plan.rows >= 4 * n();
        Mask hard{};
        Mask shifted{};
        for (Pass pass = Pass::Plain;;) {
            const bool mayDominate = this->sumProducts(known ? n() : 0, pass == Pass::Plain ? n() + k() : n(),
                                                       pass == Pass::Whitened);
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
        if (team.any(anySilent))
            this->floorSquares(from);
    }

    /// A column of zeros gets 1 on the diagonal, and no more. Later passes get their true square(j) back.
    PAGEFIT_KERNEL void prepareDiagonal(Pass pass, Mask shifted)
    {
        const Real shift = choose(shifted, Real(pass == Pass::Shifted ? diagonalShift(n()) : 0.0), Real(0));
        team.forEach(n(), [&](int j) {
            if (pass == Pass::Plain) {
                Real sum(0);
                const int coupled = m_results.isPlain() ? 0 : j;
                PAGEFIT_SERIES
                for (int i = 0; i < coupled; ++i)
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

    PAGEFIT_KERNEL void correct(bool first)
    {
        this->solve([&](int j, int output, Value next) {
            if (!first) {
                const Value last = solution(j, output);
                next = choose(squaredError(output) > Real(squaredTargetError), last + next, last);
            }
            solution(j, output) = next;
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
        const Real live = liveColumns();
        team.forEach(k(), [&](int output) {
            backwardError(output) =
                errorIfPassing(squareRoot(squaredError(output)), square(n() + output), rowsUsed, n());
        });
        team.forEachCell(k(), n(), [&](int output, int j) {
            this->writeSolution(m_results, output * n() + j, solution(j, output));
        });
        if (m_results.isPlain()) {
            withWorstOutput([&](Real error, Real /*bound*/) {
                team.write(m_results.status, 1, 0, statusOf(passes(rowsUsed, error), live, n()));
            });
            return;
        }
        const Real inverseEigenvalue = eigenvalueBound(inverseTrace() - live);
        const Real freedom = choose(live < Real(n()), Real(0), rowsUsed - live);
        team.forEach(k(), [&](int output) {
            const Real measured = square(n() + output);
            const Real rest = residualSquare(output);
            team.write(m_results.relres, k(), output, relativeResidual(rest, measured));
            this->errorBound(output) =
                forwardErrorBound(backwardError(output), inverseEigenvalue, solutionSquare(output), measured,
                                  rest, unitRoundoff);
            residualSquare(output) = rest / freedom;
        });
        team.forEachCell(k(), n(), [&](int output, int j) {
            team.write(
                m_results.standardError, n() * k(), output * n() + j,
                choose(freedom > Real(0), squareRoot(residualSquare(output) * this->variance(j)), Real(NAN)));
        });
        team.forEach(n(), [&](int j) { team.write(m_results.columnNorm, n(), j, squareRoot(square(j))); });
        withWorstOutput([&](Real error, Real bound) {
            PageVerdict<Real>::of(passes(rowsUsed, error), live, n(),
                                  conditionBound(inverseEigenvalue, totalCoupling()), error, bound,
                                  dominantRowOf(dominantKey(), rowsUsed, n()))
                .write(team, m_results);
        });
    }

    PAGEFIT_KERNEL Mask passes(Real rowsUsed, Real worstError) const
    {
        return clearsRankLimit(inverseTrace(), rowsUsed, n()) && rowsUsed >= liveColumns() &&
               totalCoupling() >= Real(0) && worstError < Real(HUGE_VAL);
    }

    const FitArrays& m_results;
    bool m_seeksDominantRow = false;
};

} // namespace pagefit
