#pragma once

#include "compute/modal/fitting/term_fit.h"

namespace pagefit::modal {

/// The normal equations of the unknowns that all outputs share, once each output's own are eliminated. They
/// are those of Gram's slots, and last the delay.
struct NormalEquations {
    Matrix matrix; ///< lower triangle
    Vector gradient;
    Vector sizes; ///< of the diagonal before the elimination, or 0 for an unknown that is to stay
    Vector reach; ///< how far each unknown may move before the curves look different
};
[[nodiscard]] NormalEquations normalEquationsOf(const Curves& curves, const TermFit& fit, const Rules& rules);

struct Patience {
    int steps = 0;
    double leastGain = 0; ///< of the cost in a step
    /// Where set, it ends once the deviance is below this, or is too slow in getting there.
    double goal = NAN;
    /// It ends before a step that moves the poles in the band by less than so many standard errors, as a root
    /// mean square.
    double leastMove = 0;
};

/// Moves the poles, the participations and the delay by Levenberg and Marquardt, with the shapes projected
/// out. `last` gets the normal equations of the result, or of a fit that is too near it to matter.
[[nodiscard]] TermFit polished(const Curves& curves, TermFit fit, const Rules& rules, Patience patience,
                               NormalEquations* last = nullptr);

} // namespace pagefit::modal
