#pragma once

#include "compute/estimate/method.h"

namespace pagefit {

/// The stretches in which some channel is NaN or infinite, in order.
[[nodiscard]] std::vector<Excerpt> findGaps(const Study& study);

/// `parts` are in order, and apart.
[[nodiscard]] bool touchesAny(Excerpt part, std::span<const Excerpt> parts);

/// What a method says that has gone round them.
[[nodiscard]] Finding gapsLeftOut(const Recording& recording, std::span<const Excerpt> gaps);

} // namespace pagefit
