#pragma once

#include "compute/estimate/method.h"

namespace pagefit {

/// Local models of a short run bend to a system that changes in it, so that no row shows the change. Its
/// instant stays in their residual, and then the two sides of it are fitted apart and compared.
/// `residuals` holds the samples of each output's; `rows` are those of the evidence.
void findChange(const Study& study, std::span<const Excerpt> pieces, std::span<const double> places,
                std::span<const SampleArray> residuals, std::span<const Excerpt> rows,
                std::vector<Finding>& findings);

} // namespace pagefit
