#pragma once

#include "compute/base/progress.h"
#include "compute/examples/example.h"

#include <cstdint>

namespace pagefit {

inline constexpr Shape bearingShape{.rows = 60, .columns = 2, .outputs = 2, .pages = 60'001};

struct Spike {
    std::size_t page = 0;
    std::size_t row = 0;
};

/// The faults are those that were planted. Pages and rows count from 0.
struct BearingExample : Example {
    std::size_t badRow = 0;
    std::vector<std::size_t> humPages; ///< in page order
    std::vector<Spike> spikes;         ///< in page order, and never on a page with hum or in the bad row
};

/// A simulated two-axis magnetic bearing from 5 to 1205 Hz: displacement in µm against current in A, with
/// resonances, a residual near 7.5%, one bad experiment, mains hum and a few spikes.
[[nodiscard]] BearingExample simulateBearing(std::size_t pages = bearingShape.pages, std::uint64_t seed = 1,
                                             const Progress& progress = {});

} // namespace pagefit
