#pragma once

#include "compute/base/progress.h"
#include "compute/response/response.h"

namespace pagefit {

/// The complex mode indicator: the singular values of X, min(n, k) for each line, from the greatest. The
/// first peaks at every mode, and the second too where two modes share a frequency. Channels that measure the
/// same count in the unit of the first, and an entry that was not measured counts as 0. `x` is laid out as
/// the response's own, so it may be a model's.
[[nodiscard]] std::vector<double> modeIndicator(const Response& response, std::span<const Complex> x,
                                                const Progress& progress = {});

} // namespace pagefit
