#pragma once

#include "compute/examples/example.h"

#include <cstdint>

namespace pagefit {

/// Each column is the autocorrelation of two resonances in white noise, so the matrix is positive definite,
/// with a condition number below 1,000. X is complex normal, and B is A X.
/// Throws InputError unless the shape has as many rows as columns.
[[nodiscard]] Example toeplitzPages(Shape shape, std::uint64_t seed = 1);

} // namespace pagefit
