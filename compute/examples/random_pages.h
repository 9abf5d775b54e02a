#pragma once

#include "compute/examples/example.h"

#include <cstdint>

namespace pagefit {

/// A and X are complex normal with unit variance, and B is A X plus such noise times 0.05.
[[nodiscard]] Example randomPages(Shape shape, std::uint64_t seed = 1);

/// Ordinary batches that are harder than random ones.
enum class PageKind {
    Random,
    AlikeInputs, ///< the last column is the first plus 10⁻⁶ of a random one
    DeadInput,   ///< the last column is zero
    Polynomials, ///< real powers of times between 0 and 1, and B is noise
    Outliers,    ///< one row of B on each page is far off
    OneA,
};

[[nodiscard]] Batch pagesOfKind(Shape shape, PageKind kind, std::uint64_t seed = 1);

/// Each column is the autocorrelation of two resonances in white noise, so the matrix is positive definite,
/// with a condition number below 1,000. X is complex normal, and B is A X.
/// Throws InputError unless the shape has as many rows as columns.
[[nodiscard]] Example toeplitzPages(Shape shape, std::uint64_t seed = 1);

} // namespace pagefit
