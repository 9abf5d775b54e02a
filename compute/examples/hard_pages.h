#pragma once

#include "compute/pages/batch.h"

#include <cstdint>

namespace pagefit {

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

} // namespace pagefit
