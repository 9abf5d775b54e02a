#pragma once

#include "compute/solve/kernel/arithmetic.h"

/// Limits and error bounds that the kernels and the careful path share; docs/method.md derives them.
/// S is A with unit-norm columns, and G is SᴴS.
namespace pagefit {

/// Squared column norms within this range keep every product that the kernels form far from overflow and
/// underflow, so they need no scaling. Other pages take the careful path, which scales.
template <class Real>
PAGEFIT_KERNEL auto inSafeRange(Real square)
{
    return square > Real(0x1p-400) && square < Real(0x1p400);
}

inline constexpr double belowSafeRange = 0x1p-900;

/// The Gram matrix loses twice the digits that the condition costs. Up to this trace of its normalised
/// inverse (a condition near 65,000), a correction restores X in full and the standard errors keep six
/// digits. Beyond it a page is *hard*, and its factor is refined.
inline constexpr double maxInverseTrace = 0x1p32;

/// Up to this trace, the first factor is good to a few parts in a thousand, and can be refined as it is.
inline constexpr double maxUnshiftedTrace = 0x1p42;

/// Raising the diagonal of G by this much outweighs its rounding errors, so that Cholesky cannot break down.
PAGEFIT_KERNEL double diagonalShift(int columns)
{
    return columns * 0x1p-48;
}

/// Whether a refined factor can be trusted, and the page is far enough from the rank limit to need no SVD.
template <class Real>
PAGEFIT_KERNEL auto clearsRankLimit(Real inverseTrace, Real rows, int columns)
{
    const Real size = atLeast(rows, Real(columns > 8 ? columns : 8));
    return inverseTrace < Real(0x1p76) && inverseTrace * size * size * Real(columns) < Real(0x1p96);
}

/// The largest backward error that passes the check.
template <class Real>
PAGEFIT_KERNEL Real passingError(Real rows, int columns, double roundoff)
{
    return atLeast(rows, Real(columns > 32 ? columns : 32)) *
           Real(4 * squareRoot(double(columns)) * roundoff);
}

/// An upper bound on every eigenvalue of G and of its inverse, from `excess` = trace G + trace G⁻¹ - 2 order.
/// Each eigenvalue adds λ + 1/λ - 2 >= 0 to the excess, so none can add more than all of it.
template <class Real>
PAGEFIT_KERNEL Real eigenvalueBound(Real excess)
{
    const Real half = atLeast(excess, Real(0)) * Real(0.5);
    return Real(1) + half + squareRoot(half * (half + Real(2)));
}

/// An upper bound on the condition of S. `coupling` is the sum of |G(i, j)|² off the diagonal.
template <class Real>
PAGEFIT_KERNEL Real conditionBound(Real inverseEigenvalue, Real coupling)
{
    return squareRoot(atMost(inverseEigenvalue, Real(1) + squareRoot(coupling)) * inverseEigenvalue);
}

/// A bound on the relative error of y. The arguments after `backwardError` are 1/σ², ‖y‖², ‖b‖² and ‖r‖².
template <class Real>
PAGEFIT_KERNEL Real forwardErrorBound(Real backwardError, Real inverseEigenvalue, Real solution,
                                      Real measured, Real residual, double roundoff)
{
    const Real scale = inverseEigenvalue / solution;
    const Real growth =
        squareRoot((solution + measured) * scale) + squareRoot(residual * inverseEigenvalue * scale);
    const Real bound = mulAdd(Real(2), backwardError, Real(4 * roundoff)) * growth;
    // Nothing measured and nothing fitted is exact. Otherwise y = 0 has no correct digit.
    return choose(solution > Real(0), bound, choose(measured > Real(0), Real(HUGE_VAL), Real(0)));
}

} // namespace pagefit
