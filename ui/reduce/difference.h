#pragma once

#include "compute/pages/fit.h"
#include "ui/reduce/trace.h"

namespace pagefit {

/// How far apart two answers to the same problem are. A page counts where both solvers found full rank and
/// passed the check; elsewhere X is not unique or already in doubt, and the traces hold NaN.
struct FitDifference {
    FitDifference(const Fit& one, const Fit& other, const std::shared_ptr<const PageAxis>& axis);

    std::shared_ptr<const Trace> distance; ///< ‖X₁ − X₂‖ / ‖X₂‖
    std::shared_ptr<const Trace> bound;    ///< what the rounding of both may explain
    std::size_t pages = 0;
    std::size_t beyondBound = 0;
    double largest = 0;
};

} // namespace pagefit
