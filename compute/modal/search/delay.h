#pragma once

#include "compute/modal/fitting/curves.h"

namespace pagefit::modal {

struct LikelyDelay {
    double delay = 0;     ///< in radians at the highest line
    bool isPlain = false; ///< whether next to nothing answers sooner
};

/// From the slope of the phase. Many modes make a slope too, so it is cut to where the impulse response sets
/// in.
[[nodiscard]] LikelyDelay likelyDelayOf(const Curves& curves);

} // namespace pagefit::modal
