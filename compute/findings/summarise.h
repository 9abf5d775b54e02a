#pragma once

#include "compute/pages/fit.h"

namespace pagefit {

/// Fills the statistics and counts of fit.summary, and adds the warnings that need no outlier search.
void summarise(const Batch& batch, Fit& fit);

} // namespace pagefit
