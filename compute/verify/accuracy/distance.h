#pragma once

#include "compute/pages/fit.h"

namespace pagefit {

/// ‖found − right‖ / ‖right‖, at any scale. It is 0 where the two are equal, and NaN where either is not
/// finite.
[[nodiscard]] double relativeDistance(std::span<const Complex> found, std::span<const Complex> right);

/// The n x k entries of one page.
[[nodiscard]] std::span<const Complex> answerOf(const Fit& fit, std::size_t page);

} // namespace pagefit
