#pragma once

#include "io/import/recording/clock.h"

namespace pagefit {

/// Pairs the samples of channels that start at different times. Whole samples are cut off the runs, which
/// must have the same lengths in all channels. Returns the rest for each channel, as TimeSeries::skews.
[[nodiscard]] std::vector<std::vector<double>>
alignStarts(std::span<RecordedChannel> channels, SampleClock& clock, std::vector<std::string>& notes);

} // namespace pagefit
