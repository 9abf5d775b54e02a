#pragma once

#include "compute/modal/fitting/polish.h"

namespace pagefit::modal {

/// Standard errors, in the units of the curves.
struct TermErrors {
    double size = 0; ///< of the pole, with the rules' axis as its origin
    double damping = 0;
    Vector shape;         ///< of each output's value, for the poles as they are
    Vector participation; ///< 0 for the greatest, which the others are measured by; NaN if none was moved
};

struct FitErrors {
    std::vector<TermErrors> terms;
    double delay = 0;
    double correlatedLines = 1; ///< how many neighbours share an error, as the residual shows
};

/// From the normal equations and the size of the residual. They are widened where the residual is correlated
/// along the lines, or between the entries in the pattern of a term.
[[nodiscard]] FitErrors errorsOf(const Curves& curves, const TermFit& fit, const ComplexMatrix& residual,
                                 NormalEquations normal, const Rules& rules);

} // namespace pagefit::modal
