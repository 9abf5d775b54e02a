#pragma once

#include "compute/estimate/signals/levels.h"

namespace pagefit {

/// A blow of a hammer. Samples count within its run.
struct Hit {
    std::size_t run = 0;
    std::size_t onset = 0;
    std::size_t width = 0; ///< of the first pulse
    double height = 0;     ///< beside the channel's peak
    double bounce = 0;     ///< the height of a second pulse beside the first's, if there is one
    std::size_t bounceAt = 0;
};

/// In order. None unless the strongest 1% of a drive's samples hold half of its energy, in short pulses to
/// which an output responds.
[[nodiscard]] std::vector<Hit> findHits(const Recording& recording, std::span<const Drive> drives);

} // namespace pagefit
