#pragma once

#include "compute/pages/fit.h"

/// The closed-loop estimator (instrumental variables) around two ordinary fits: first [A B] on the reference
/// Z, then B on Â, the part of A that Z explains.
namespace pagefit {

/// The pages of the first fit. Throws InputError where there are fewer references than inputs.
[[nodiscard]] Batch referencePages(const Batch& batch);

/// The pages of the second fit.
[[nodiscard]] Batch explainedPages(const Batch& batch, const Fit& first);

/// Gives the second fit the residuals B - A X and the standard errors that follow from them, passes on the
/// first fit's failures, and warns of a weak reference.
void finishClosedLoop(const Batch& batch, const Batch& explained, const Fit& first, Fit& second);

} // namespace pagefit
