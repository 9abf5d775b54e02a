#pragma once

#include "compute/estimate/method.h"
#include "compute/solve/solver_choice.h"

#include <limits>

namespace pagefit {

/// The one way from a recording to pages: by the method that the settings name or, under "auto", by the one
/// that trial fits show to serve. The pages may keep the recording. The thread count changes no bit.
/// Throws InputError where the method or the settings do not suit the recording.
[[nodiscard]] Estimate estimateRecording(const std::shared_ptr<const Recording>& recording,
                                         const SpectrumSettings& settings, const Context& context = {},
                                         const Progress& progress = {},
                                         std::size_t memory = std::numeric_limits<std::size_t>::max());

} // namespace pagefit
