#pragma once

#include "compute/examples/example.h"
#include "io/results/writers/dataset.h"

namespace pagefit {

/// Borrows A, B, X_true (unless it is empty) and the axis, with the names and units of the channels.
[[nodiscard]] Dataset exampleDataset(const Example& example, const std::string& description);

} // namespace pagefit
