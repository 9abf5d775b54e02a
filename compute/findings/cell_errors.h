#pragma once

#include "compute/base/progress.h"
#include "compute/pages/fit.h"

namespace pagefit {

/// For each row of each page, the largest |residual| / rms(b) over the outputs. A row that the fit left out
/// gets NaN. On a page with non-finite input, the rows at fault get Inf and the others NaN.
[[nodiscard]] Buffer<float> cellErrors(const Batch& batch, const Fit& fit, const Progress& progress = {});

} // namespace pagefit
