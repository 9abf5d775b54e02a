#pragma once

#include "compute/modal/intervals.h"
#include "compute/modal/model.h"
#include "compute/modal/search/filter.h"

namespace pagefit::modal {

/// So many broad poles lean on each other, and on a delay.
inline constexpr Index leaningOrder = 3;

/// A fit with its errors and what each term stands for, still in the units of the curves.
struct Explained {
    TermFit fit;
    ComplexMatrix residual;
    FitErrors errors;
    std::vector<Mode::Role> roles;

    /// With those held that are the system's own.
    [[nodiscard]] Terms heldTerms() const;
};

/// `outline` has the terms that a calibration cannot explain.
[[nodiscard]] Explained explained(const Curves& curves, TermFit fit, NormalEquations normal,
                                  const Terms& outline, const Rules& rules);
[[nodiscard]] Explained explained(const Curves& curves, const Filter& filter, const Rules& rules);

/// For a fit that grew from the held terms of `before`. Those keep their roles and their errors, and any
/// other in the band is a `standIn`.
[[nodiscard]] Explained explainedAround(const Curves& curves, TermFit fit, const Explained& before,
                                        Mode::Role standIn, const Rules& rules);

} // namespace pagefit::modal
