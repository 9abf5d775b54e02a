#pragma once

#include "compute/pages/batch.h"

namespace pagefit {

/// A finding where the stacked runs of a recording each repeat well, but have a response of their own.
[[nodiscard]] std::optional<Finding> findUnmergedPoints(const Batch& batch);

} // namespace pagefit
