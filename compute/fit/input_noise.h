#pragma once

#include "compute/base/progress.h"
#include "compute/pages/fit.h"

/// The estimators for noise on the inputs. They follow the plain fit, which finds the excited pages, the
/// outliers and the faults, since none of those depends on where the noise is taken to lie.
namespace pagefit {

/// Throws InputError where the estimator does not suit the batch.
void requireSuitedEstimator(const Batch& batch, ResponseEstimator estimator);

/// Replaces X and its errors by those of H2 or Hv, if the fit's options ask for one. `relres` stays.
void allowForInputNoise(const Batch& batch, Fit& fit, const Progress& progress);

} // namespace pagefit
