#pragma once

#include "compute/modal/fitting/term_fit.h"

namespace pagefit::modal {

/// A mode whose pole differs from output to output, as when a sensor's mass roves over the structure.
struct MovingPole {
    Complex pole;       ///< the mean
    double scatter = 0; ///< the standard deviation of its size
    double outputs = 0; ///< how many count in the mean
};

/// Whether the next is worth a fit of all entries.
[[nodiscard]] bool mayHaveMovingPoles(const Curves& curves, const Terms& terms, const Rules& rules);

/// Finds the crowds of terms that one pole for each output explains as well. Each becomes one term in
/// `terms`, and each output's peak in `curves` is moved to that term's pole.
[[nodiscard]] std::vector<MovingPole> alignMovingPoles(Curves& curves, const TermFit& fit, const Rules& rules,
                                                       Terms& terms);

} // namespace pagefit::modal
