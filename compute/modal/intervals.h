#pragma once

#include "compute/modal/pole_problem.h"

namespace pagefit {

/// Standard errors, in the units of a PoleSet.
struct PoleErrors {
    double correlated = 1;       ///< as from correlatedLines()
    double noise = 0;            ///< the variance of a real residual, times that
    std::vector<double> size;    ///< of each |pole|
    std::vector<double> damping; ///< of each damping ratio
    double delay = 0;
};

/// For the poles moved to the right by `shift`.
[[nodiscard]] PoleErrors poleErrors(const PoleProblem& problem, const PoleSet& set, double shift);

} // namespace pagefit
