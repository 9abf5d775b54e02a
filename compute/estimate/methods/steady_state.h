#pragma once

#include "compute/estimate/method.h"

/// What keeps the periods of a response from being alike, and how "auto" mends it.
namespace pagefit {

/// Leaves out periods with missing samples, and those in which the response was still starting up. The
/// findings say so. False where that may not have been enough.
[[nodiscard]] bool keepSoundPeriods(const Study& study, std::vector<Excerpt>& periods,
                                    std::vector<Finding>& findings);

/// As Cut::slopes, from the means of the periods. A drift adds the same sawtooth to each, which no band would
/// show.
[[nodiscard]] std::vector<double> driftOfChannels(const Recording& recording,
                                                  std::span<const Excerpt> periods);

} // namespace pagefit
