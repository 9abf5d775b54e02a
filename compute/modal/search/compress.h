#pragma once

#include "compute/modal/fitting/curves.h"

namespace pagefit::modal {

/// Up to so many outputs, a search on their own weights is quick enough.
inline constexpr Index mostOutputsUncompressed = 6;

/// A few mixtures of the outputs, which have the same poles and participations. Outputs that lack the same
/// inputs are mixed among themselves, and share their weights.
[[nodiscard]] Curves compressed(const Curves& curves);

} // namespace pagefit::modal
