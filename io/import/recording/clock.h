#pragma once

#include "compute/pages/fit_options.h"
#include "io/import/recording/channels.h"

namespace pagefit {

/// When the samples of a recording were taken.
struct SampleClock {
    double rate = 0;               ///< samples a second
    double startSeconds = 0;       ///< of the first sample
    std::string origin;            ///< of the rate: "from the file", "from 'time'", "as given"
    std::vector<Finding> findings; ///< where the rate is in doubt
    /// For each channel and run, the time of the first sample, where the file gives it.
    std::vector<std::vector<std::optional<double>>> starts = {};
    std::vector<double> rates = {}; ///< of each run, where they differ
};

/// Takes the rate from the channels' files, a time base or a setting such as `fs`, and else `givenRate`.
/// Throws InputError for uneven sampling within `time` and for channels whose rates disagree, and
/// ChoiceNeeded where there is no rate.
[[nodiscard]] SampleClock findSampleClock(const Source& source, std::span<const RecordedChannel> channels,
                                          std::optional<double> givenRate, std::vector<std::string>& notes,
                                          std::optional<Band> time = {});

} // namespace pagefit
