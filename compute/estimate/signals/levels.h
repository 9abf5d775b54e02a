#pragma once

#include "compute/base/chance.h"
#include "compute/estimate/glimpses.h"
#include "compute/estimate/kernel/tallies.h"
#include "compute/estimate/recording.h"

namespace pagefit {

/// What one pass over a channel's samples shows. Non-finite samples are counted, and otherwise passed over.
struct Levels {
    /// A generator of binary or stepped signals has no more levels than this, and any converter has more.
    static constexpr std::size_t few = 16;

    Extreme low;
    Extreme high;
    std::size_t nonFinite = 0;
    // From a spread sample:
    double median = 0;
    double noise = 0;  ///< the deviation of a normal signal with the same median distance from the median
    double jitter = 0; ///< the same from second differences, to which a slow signal adds nothing
    double step = 0;   ///< the least distance between two values, as of a converter
    std::size_t distinct = 0;

    [[nodiscard]] bool isConstant() const { return !(low.value < high.value); }
    [[nodiscard]] double peak() const { return std::max(high.value - median, median - low.value); }
    [[nodiscard]] bool hasFewValues() const { return distinct <= few; }
    /// Whether the peak lies beyond what a sine would reach, or noise.
    [[nodiscard]] bool isSpiky() const { return peak() > neverByChance * noise; }
};

/// Of several series of one length, which stay on their card. Most of it leaves that card idle, for other
/// work `meanwhile`.
[[nodiscard]] std::vector<Levels> measureLevels(std::span<const SampleArray* const> series,
                                                const std::function<void()>& meanwhile = {});

/// A channel that carries the test signal: a reference if there are any, and else an input.
struct Drive {
    const TimeSeries& series;
    const Levels& levels;
    const double* samples = series.samples.data(); ///< or null, with glimpses
    Glimpses::Blocks glimpses = {};                ///< a sample beyond these fetches them all

    [[nodiscard]] double recorded(std::size_t index) const
    {
        if (samples != nullptr) [[likely]]
            return samples[index];
        const double* const glimpsed = glimpses.find(index);
        return glimpsed != nullptr ? *glimpsed : series.samples[index];
    }

    /// From the median, in units of the peak; 0 where not finite. `index` counts through all runs.
    [[nodiscard]] double operator[](std::size_t index) const
    {
        const double value = (recorded(index) - levels.median) / levels.peak();
        return std::isfinite(value) ? value : 0;
    }
};

/// A drive is on from this share of its peak. Sensors are set up to have less noise than that.
inline constexpr double amplitudeOfOn = 0.1;

/// From the first sample of a run at which a drive is on, to the last.
[[nodiscard]] Excerpt activePart(const Recording& recording, std::span<const Drive> drives, std::size_t run);

} // namespace pagefit
