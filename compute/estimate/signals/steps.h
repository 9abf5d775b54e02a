#pragma once

#include "compute/estimate/signals/levels.h"

namespace pagefit {

/// A stretch in which the drive is a sine of one frequency.
struct SineStep {
    Excerpt excerpt;
    double tone = 0; ///< radians a sample
};

/// In order of time. None unless steps of four cycles or more fill most of the time in which the drive is on.
[[nodiscard]] std::vector<SineStep> findSineSteps(const Recording& recording, std::span<const Drive> drives);

} // namespace pagefit
