#pragma once

#include "compute/solve/kernel/arrays.h"
#include "compute/solve/kernel/bounds.h"

/// How every fit kernel decides whether to vouch for a page, and reports it.
namespace pagefit {

/// A backward error that QR would not better. An output is corrected until it gets there.
inline constexpr double squaredTargetError = (8 * unitRoundoff) * (8 * unitRoundoff);
inline constexpr int maxCorrections = 3;
inline constexpr double dominantLeverage = 0.9;

/// Squared norms for one output: of y, b and r, and of the gradient g = Sᴴr before and after R⁻ᴴ.
template <class Real>
struct OutputSquares {
    Real solution;
    Real measured;
    Real residual;
    Real slope;
    Real step;

    /// Adds the share of one column of A, whose squared norm is `square`, to `solution`, `slope` and `step`.
    template <class Value>
    PAGEFIT_KERNEL void addColumn(Value x, Value gradient, Value reduced, Real square, Real inverseSquare)
    {
        solution = mulAdd(squared(x), square, solution);
        slope = mulAdd(squared(gradient), inverseSquare, slope);
        step = plusDot(step, reduced, reduced);
    }

    /// An upper bound on the squared backward error.
    PAGEFIT_KERNEL Real error() const
    {
        return choose(step == Real(0), Real(0), atMost(step / (solution + measured), slope / residual));
    }
};

/// The squared backward error where the equations can all be met, from ‖r‖², ‖y‖² and ‖b‖².
template <class Real>
PAGEFIT_KERNEL Real consistentError(Real residual, Real solution, Real measured)
{
    return choose(residual == Real(0), Real(0), residual / (solution + measured));
}

template <class Real>
PAGEFIT_KERNEL Real relativeResidual(Real residualSquare, Real measuredSquare)
{
    return choose(measuredSquare == Real(0), Real(0), squareRoot(residualSquare / measuredSquare));
}

/// An output's backward error, or infinity where it does not pass. `measuredSquare` is its ‖b‖².
template <class Real>
PAGEFIT_KERNEL Real errorIfPassing(Real error, Real measuredSquare, Real rowsUsed, int columns)
{
    return choose((inSafeRange(measuredSquare) || measuredSquare == Real(0)) &&
                      error <= passingError(rowsUsed, columns, unitRoundoff),
                  error, Real(HUGE_VAL));
}

template <class Real>
PAGEFIT_KERNEL auto dominates(Real leverage)
{
    return leverage > Real(dominantLeverage) && leverage < Real(2);
}

/// Rounds a leverage to a multiple of 2⁻²⁴, which leaves the low bits free for its row.
template <class Real>
PAGEFIT_KERNEL Real coarseLeverage(Real leverage)
{
    return (leverage + Real(0x1p28)) - Real(0x1p28);
}

/// A dominant row and its leverage in one number, so that a maximum finds both. 0 for any other row.
template <class Real>
PAGEFIT_KERNEL Real dominanceKey(Real leverage, int row)
{
    return choose(dominates(leverage), coarseLeverage(leverage) + Real(row * 0x1p-48), Real(0));
}

/// -1 where no row dominates, or there are too few for that to mean anything.
template <class Real>
PAGEFIT_KERNEL Real dominantRowOf(Real key, Real rowsUsed, int columns)
{
    return choose(key > Real(0) && rowsUsed >= Real(4 * columns), (key - coarseLeverage(key)) * Real(0x1p48),
                  Real(-1));
}

/// That of a page with m >= n, whose only loss of rank can be to columns of zeros. Their X is 0, which gives
/// the solution of least norm.
template <class Mask, class Real>
PAGEFIT_KERNEL Real statusOf(Mask passed, Real live, int columns)
{
    return choose(passed, choose(live < Real(columns), Real(statusRankDeficient), Real(statusOk)),
                  Real(statusUndecided));
}

/// The results of which a page has one.
template <class Real>
struct PageVerdict {
    Real status;
    Real rank;
    Real cond;
    Real backwardError;
    Real errorBound;
    Real dominantRow;

    /// The verdict on a page with m >= n.
    template <class Mask>
    PAGEFIT_KERNEL static PageVerdict of(Mask passed, Real live, int columns, Real condition, Real error,
                                         Real bound, Real dominant)
    {
        const Mask empty = live == Real(0);
        return {statusOf(passed, live, columns), live,    choose(empty, Real(HUGE_VAL), condition), error,
                choose(empty, Real(0), bound),   dominant};
    }

    template <class Team>
    PAGEFIT_KERNEL void write(Team& team, const FitArrays& results) const
    {
        team.write(results.status, 1, 0, status);
        if (results.isPlain())
            return;
        team.write(results.rank, 1, 0, rank);
        team.write(results.cond, 1, 0, cond);
        team.write(results.backwardError, 1, 0, backwardError);
        team.write(results.errorBound, 1, 0, errorBound);
        team.write(results.dominantRow, 1, 0, dominantRow);
    }
};

} // namespace pagefit
