#pragma once

#include "compute/modal/fitting/term_fit.h"

#include <optional>

namespace pagefit::modal {

/// A mode whose pole differs from output to output, as when a sensor's mass roves over the structure.
struct MovingPole {
    /// The mode as one output has it.
    struct Peak {
        Index output = 0;
        Complex pole;
        ComplexVector residues; ///< over the inputs
    };

    Complex pole;       ///< the mean
    double scatter = 0; ///< the standard deviation of its size
    double dampingScatter = 0;
    double outputs = 0; ///< how many count in the mean
    double delay = 0;
    std::vector<Peak> peaks = {};

    /// Lines x inputs: what an output has for its own pole, less what it would have for the mean.
    [[nodiscard]] ComplexMatrix departureOf(const Peak& peak, std::span<const double> omega) const;
};

/// Whether the next is worth a fit of all entries.
[[nodiscard]] bool mayHaveMovingPoles(const Curves& curves, const Terms& terms, const Rules& rules);

/// Finds the crowds of terms that one pole for each output explains as well, and moves each output's peak in
/// `curves` to the mean pole. Returns the terms with one for each such crowd, or nothing if there is none.
/// `moving` has what was moved before, which is measured anew; then a lone term may turn out to move too.
[[nodiscard]] std::optional<Terms> alignMovingPoles(Curves& curves, const TermFit& fit, const Rules& rules,
                                                    std::vector<MovingPole>& moving);

} // namespace pagefit::modal
