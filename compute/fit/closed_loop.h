#pragma once

#include "compute/fit/estimator.h"

namespace pagefit {

/// Instrumental variables, as two ordinary fits: first [A B] on the reference Z, then B on Â, the part of A
/// that Z explains. Throws InputError where there are fewer references than inputs.
[[nodiscard]] std::unique_ptr<Estimator> makeClosedLoopEstimator(const Batch& batch);

} // namespace pagefit
