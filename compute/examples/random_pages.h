#pragma once

#include "compute/examples/example.h"

#include <cstdint>

namespace pagefit {

/// A and X are complex normal with unit variance, and B is A X plus such noise times 0.05.
[[nodiscard]] Example randomPages(Shape shape, std::uint64_t seed = 1);

} // namespace pagefit
