#pragma once

#include "compute/modal/fitting/curves.h"

/// The weights of curves in which each entry has its own.
namespace pagefit::modal {

/// Turns an entry's standard errors, which stand in its weights with NaN for a missing value, into weights.
void weighByErrors(Curves& curves, Index entry);

/// Takes the noise from how the values differ from line to line. A sharp peak passes for noise in that.
void weighByRoughness(Curves& curves);
/// The same from a model's residual, which has no peaks. Returns by what factor the usual weight rose.
double weighByRoughness(Curves& curves, const ComplexMatrix& residual);

/// The weights, with no error below the share of its entry's peak that normal equations can resolve.
[[nodiscard]] Matrix weightsWithinRange(const Curves& curves);

} // namespace pagefit::modal
