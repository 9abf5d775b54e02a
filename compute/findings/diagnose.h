#pragma once

#include "compute/pages/fit.h"

namespace pagefit {

/// All that the user should know about a fit that has its counts, and that of relres, gravest first. The
/// window, the terminal, the JSON and the report only show these. A trial runs only the tests of some kinds.
[[nodiscard]] std::vector<Finding> diagnose(const Batch& batch, const Fit& fit,
                                            std::span<const FindingKind> only = {});

} // namespace pagefit
