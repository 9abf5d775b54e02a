#pragma once

#include "compute/estimate/method.h"
#include "compute/solve/solver_choice.h"

namespace pagefit {

/// Takes the method that is exact for the test signal, if there is one. Otherwise it keeps the segments where
/// nothing finer contradicts them, and else takes local models.
[[nodiscard]] Estimate estimateAutomatically(Study& study, const Context& context);

} // namespace pagefit
