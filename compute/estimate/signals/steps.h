#pragma once

#include "compute/estimate/signals/levels.h"

namespace pagefit {

/// A stretch in which the drive is a sine of one frequency.
struct SineStep {
    Excerpt excerpt;
    double tone = 0;   ///< radians a sample
    double purity = 0; ///< the tone's share of the drive's power
};

/// A tone with this share of the power is a sine: harmonics and noise are 20 dB down.
inline constexpr double purityOfSine = 0.99;

enum class ToneMotion { None, Sweeps, Steps };

inline constexpr std::size_t samplesToTellMotion = std::size_t{1} << 17U;

/// Whether the drive is a single tone that moves, by a quick look at the middle of the first run.
[[nodiscard]] ToneMotion findToneMotion(const Recording& recording, std::span<const Drive> drives);

/// Whether these samples are one tone at a time, as in a sweep, and no mixture that beats. `first` counts
/// through all runs.
[[nodiscard]] bool hasSteadyAmplitude(std::span<const Drive> drives, std::size_t first, std::size_t count);

/// In order of time. None unless steps of four cycles or more fill most of the time in which the drive is on.
[[nodiscard]] std::vector<SineStep> findSineSteps(const Recording& recording, std::span<const Drive> drives);

} // namespace pagefit
