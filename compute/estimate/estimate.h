#pragma once

#include "compute/estimate/method.h"

namespace pagefit {

/// In the order in which "auto" tries them.
[[nodiscard]] std::span<const Method* const> methodTable();

/// Makes pages by one method, with the faults that the samples show. It fits nothing. `reason` is why "auto"
/// took the method, if it did.
[[nodiscard]] Estimate estimate(Study& study, const Method& method, const std::string& reason);

} // namespace pagefit
