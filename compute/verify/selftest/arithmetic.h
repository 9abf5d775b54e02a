#pragma once

#include "compute/solve/kernel/arithmetic.h"

#include <cmath>
#include <limits>

/// The arithmetic that the self-test runs on both processors.
namespace pagefit {

/// These reach a probe at run time, so that the processor works them out and not the compiler.
template <class Real>
struct ProbeInputs {
    /// Its square is lost when added to 1.
    Real small = sizeof(Real) == sizeof(float) ? 0x1p-13 : 0x1p-30;
    Real leastNormal = std::numeric_limits<Real>::min();
    Real leastSubnormal = std::numeric_limits<Real>::denorm_min();
};

template <class Real>
struct ProbeResults {
    Real fused;     ///< (1 + small)(1 − small) − 1, rounded once
    Real unfused;   ///< the same, rounded after each operation
    Real shrunk;    ///< leastNormal / 4: a subnormal result
    Real magnified; ///< leastSubnormal · 2⁶⁰: a subnormal operand
};

template <class Real>
PAGEFIT_KERNEL ProbeResults<Real> runProbes(const ProbeInputs<Real>& inputs)
{
    const Real above = 1 + inputs.small;
    const Real below = 1 - inputs.small;
    return {std::fma(above, below, Real{-1}), above * below - 1, inputs.leastNormal * Real{0.25},
            inputs.leastSubnormal * Real{0x1p60}};
}

inline constexpr int sumLevels = 10;
inline constexpr int sumTerms = 1 << sumLevels;

struct OrderedSums {
    double sequential;
    double tree;
    double compensated;
};

/// Fills all but the tree.
PAGEFIT_KERNEL OrderedSums sumInOrder(const double* terms)
{
    double sum = 0;
    double lost = 0;
    for (int i = 0; i < sumTerms; ++i) {
        // Knuth's two-sum gives the rounding error of an addition exactly.
        const double next = sum + terms[i];
        const double taken = next - sum;
        lost += (sum - (next - taken)) + (terms[i] - taken);
        sum = next;
    }
    return {sum, 0, sum + lost};
}

} // namespace pagefit
