#pragma once

#include "compute/modal/fitting/term_fit.h"

namespace pagefit::modal {

struct Appetite {
    double leastWorth = 0;  ///< the share of its price that a term must promise before it is polished
    bool insists = false;   ///< on the best term, whatever that promises
    bool peaksOnly = false; ///< no real poles, and none beyond the band
};

/// The terms that would take most from a fit's residual, at most one for each peak of it.
[[nodiscard]] Terms furtherTerms(const Curves& curves, const TermFit& fit, const Rules& rules,
                                 Appetite appetite);

} // namespace pagefit::modal
