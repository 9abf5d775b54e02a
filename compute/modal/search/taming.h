#pragma once

#include "compute/modal/fitting/term_fit.h"

namespace pagefit::modal {

/// Far poles and the constant can cancel within the band and be huge above it, where a controller would meet
/// them. This returns a fit that stays near the size of the highest lines there, if one is about as good.
[[nodiscard]] TermFit tamed(const Curves& curves, TermFit fit, const Rules& rules);

} // namespace pagefit::modal
