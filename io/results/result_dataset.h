#pragma once

#include "io/results/results.h"
#include "io/results/writers/dataset.h"

/// What result files hold is listed in contents/, which calls no writer: libpagefit links it without HDF5.
namespace pagefit {

/// It borrows from the fit, but not from the batch.
[[nodiscard]] Dataset resultDataset(const Results& results);

} // namespace pagefit
