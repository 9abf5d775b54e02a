#pragma once

#include "compute/kernel/arrays.h"
#include "compute/kernel/plan.h"

#include <functional>

/// A tall page with many outputs and few inputs is all memory traffic, and would leave the cache between the
/// fit and its check. Outputs do not affect one another, so taking a few at a time changes no bit.
namespace pagefit {

/// The plan for the first slice. It is `plan` itself where slices would not pay.
[[nodiscard]] Plan planSlice(const Plan& plan);

/// Fits all of `pages`. `following` is what it will be given next, to be prefetched.
using SliceFitter =
    std::function<void(const Plan&, const PageArrays& pages, const FitArrays&, const PageArrays& following)>;

/// Fits a few pages, one slice of their outputs after another.
void fitInSlices(const Plan& firstSlice, const PageArrays& pages, const FitArrays& results, PageRange range,
                 const SliceFitter& fitSlice);

} // namespace pagefit
