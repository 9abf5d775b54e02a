#pragma once

#include "compute/modal/fitting/term_fit.h"

namespace pagefit::modal {

/// The share of its price that a term must promise before it is polished.
struct Appetite {
    double ofPeak = 0;
    double ofOther = 0;   ///< a broad pole, or one beyond the band
    bool insists = false; ///< on the best term, whatever that promises
    bool sharpOnly = false;
};

/// The terms that would take most from a fit's residual, at most one for each peak of it.
[[nodiscard]] Terms furtherTerms(const Curves& curves, const TermFit& fit, const Rules& rules,
                                 Appetite appetite);

} // namespace pagefit::modal
