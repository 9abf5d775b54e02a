#pragma once

#include "compute/verify/selftest/arithmetic.h"

#include <vector>

/// Defined, for float and double, only in a build with CUDA. They need a usable GPU.
namespace pagefit {

template <class Real>
[[nodiscard]] ProbeResults<Real> runProbesOnGpu();

/// Of sumTerms terms.
[[nodiscard]] OrderedSums sumOnGpu(const std::vector<double>& terms);

enum class ScaleRoutine { Kernel, CublasScal, CublasAxpy };

/// factor · values. For axpy, y starts at zero.
template <class Real>
[[nodiscard]] std::vector<Real> scaleOnGpu(ScaleRoutine routine, Real factor,
                                           const std::vector<Real>& values);

} // namespace pagefit
