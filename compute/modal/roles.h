#pragma once

#include "compute/modal/intervals.h"
#include "compute/modal/model.h"

namespace pagefit::modal {

/// What each term stands for. `outline` has those that a calibration cannot explain.
[[nodiscard]] std::vector<Mode::Role> rolesOf(const Curves& curves, const TermFit& fit,
                                              const FitErrors& errors, const Terms& outline,
                                              const Rules& rules);

} // namespace pagefit::modal
