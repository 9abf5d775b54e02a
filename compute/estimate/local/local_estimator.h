#pragma once

#include "compute/fit/estimator.h"

namespace pagefit {

/// How the spectra of whole runs lie in a batch: the rows of a page are neighbouring lines, run after run.
struct LocalLayout {
    std::size_t linesInPage = 1;
    std::size_t runs = 1;
};

/// The lines on each side that leave the fullest model enough degrees of freedom.
[[nodiscard]] std::size_t narrowestHalfWidth(std::size_t inputs, std::size_t references, std::size_t runs);

/// For each page and output, takes the best of polynomial and rational models at several widths
/// (local_model.h).
[[nodiscard]] std::unique_ptr<Estimator> makeLocalEstimator(const Batch& batch, LocalLayout layout);

} // namespace pagefit
