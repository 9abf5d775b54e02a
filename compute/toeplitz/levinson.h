#pragma once

#include "compute/solver.h"

/// Levinson-Durbin recursion for Hermitian Toeplitz pages.
namespace pagefit {

/// The largest Toeplitz page that is written out in full, for a dense solver or for the careful path.
inline constexpr std::size_t maxExpandedSize = 2048;

} // namespace pagefit
