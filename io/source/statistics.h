#pragma once

#include "io/source/source.h"

namespace pagefit {

/// The mean modulus of all elements.
[[nodiscard]] double meanAbs(const Array& array, const Progress& progress = {});

/// The step of the even axis that the file gives with the array, or else the array's own step where it is
/// itself an evenly spaced axis of time or frequency.
[[nodiscard]] std::optional<double> evenStep(const Array& array);

} // namespace pagefit
