#pragma once

#include "compute/kernel/arithmetic.h"

/// Limits and error bounds that the kernels and the careful path share; docs/method.md derives them.
/// S is A with unit-norm columns, and G is SᴴS.
namespace pagefit {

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
