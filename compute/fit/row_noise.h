#pragma once

#include "compute/pages/fit.h"

namespace pagefit {

/// For each row, 1 / the variance of its noise, pooled over the excited pages of a fit without weights.
/// The median is 1. Throws InputError where there are too few values to tell.
[[nodiscard]] std::vector<double> weightsFromNoise(const Batch& batch, const Fit& plain);

/// Takes the standard errors from the differences between the realisations of the input or, with too few of
/// those, from the roughness of X along the lines. Unlike the residuals of repeated rows, both show
/// distortion.
void takeErrorsFromScatter(const Batch& batch, Fit& fit);

/// Widens the standard errors by the part of a converter's rounding that the residual does not show, since it
/// is the same in each period of a run.
void allowForRounding(const Batch& batch, Fit& fit);

} // namespace pagefit
