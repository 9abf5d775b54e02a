#pragma once

#include "compute/pages/batch.h"
#include "compute/pages/foreign_array.h"

#include <optional>

/// Pages that stay in the caller's memory. It must outlive what borrows it, and not change meanwhile.
namespace pagefit {

struct ForeignPages {
    Shape shape;
    ForeignArray a;
    ForeignArray b;
};

/// Throws InputError for a shape that is empty or beyond the limits, and for axes that do not count the
/// pages.
void requireSound(const ForeignPages& pages);

/// The step from each page to the next, if it is always the same.
[[nodiscard]] std::optional<std::ptrdiff_t> evenPageStep(const ForeignArray& array);

/// The array as the kernels read it, if they can: complex doubles, with one step from page to page.
[[nodiscard]] std::optional<Matrices> inPlace(const ForeignArray& array, std::size_t alignment);

/// A batch of pages in host memory. What the kernels cannot read in place is converted a block at a time.
[[nodiscard]] Batch borrowPages(const ForeignPages& pages);

} // namespace pagefit
