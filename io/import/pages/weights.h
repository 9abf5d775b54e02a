#pragma once

#include "io/import/pages/layout.h"

namespace pagefit {

/// As Batch::weights, for the chosen pages. Throws InputError for a weight that is not a finite real number
/// from 0 on, and where all are 0.
[[nodiscard]] std::vector<double> readWeights(const Source& source, const ArrayAsPages& weights,
                                              const std::vector<PageRange>& chosen);

} // namespace pagefit
