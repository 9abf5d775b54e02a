#pragma once

#include "compute/estimate/settings.h"

#include <span>
#include <vector>

namespace pagefit {

/// What is left of the exponential window at the end of a row, unless a method chooses.
inline constexpr double exponentialWindowEnd = 0.01;

/// The periodic form, with a largest value of 1.
[[nodiscard]] std::vector<double> windowValues(Window window, std::size_t length,
                                               double end = exponentialWindowEnd);

/// The factor on standard errors where a run's `segments`, `hop` samples apart, share noise:
/// sqrt(1 + 2 sum rho_j^2), where rho_j is the window's normalised overlap with itself j hops on.
[[nodiscard]] double overlapWidening(std::span<const double> window, std::size_t hop, std::size_t segments);

/// Writes the samples, less their trend and times the window, to `prepared`. All three have one length,
/// unless there is no window.
void prepareSegment(std::span<const double> samples, Detrend detrend, std::span<const double> window,
                    std::span<double> prepared);

} // namespace pagefit
