#pragma once

#include "compute/pages/shape.h"

#include <span>
#include <vector>

namespace pagefit {

/// Of a real square matrix; none where they cannot be found. This folder keeps Eigen's slow template apart.
[[nodiscard]] std::vector<Complex> eigenvaluesOf(std::span<const double> matrix, std::size_t size);

} // namespace pagefit
