#pragma once

#include "compute/pages/shape.h"

#include <limits>

namespace pagefit {

inline constexpr double noValue = std::numeric_limits<double>::quiet_NaN();

/// What a peer puts in each entry of X on a page that it cannot solve.
inline constexpr Complex noAnswer{noValue, noValue};

} // namespace pagefit
