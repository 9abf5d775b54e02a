#pragma once

#include "compute/pages/fit.h"

namespace pagefit {

/// Needs the fit's marks and suspects.
[[nodiscard]] MarkedCells markedCells(const Fit& fit, std::size_t limit = 1000);

[[nodiscard]] bool isSuspectRow(const Fit& fit, std::size_t row);

} // namespace pagefit
