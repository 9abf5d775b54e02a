#pragma once

#include "compute/pages/batch.h"

namespace pagefit {

/// Simulated pages, and the X that made them. A seed gives the same data for any number of threads.
struct Example {
    Batch batch;
    Buffer<Complex> trueX; ///< laid out as Fit::x
};

} // namespace pagefit
