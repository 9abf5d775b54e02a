#pragma once

#include "io/import/recording/channels.h"

namespace pagefit {

/// The first `samples` of each run, run after run, for each channel. NaN fills up a shorter run.
/// Reads each array once.
[[nodiscard]] std::vector<Buffer<double>> readChannels(std::span<const RecordedChannel> channels,
                                                       std::size_t samples, const Progress& progress = {});

/// The least and greatest finite sample in each of a few equal stretches of a channel, over all its runs.
/// Both are NaN for a stretch that has none.
struct ChannelPreview {
    std::vector<double> low;
    std::vector<double> high;
    double least = 0;
    double greatest = 0;
};

[[nodiscard]] ChannelPreview previewChannel(const RecordedChannel& channel, std::size_t stretches,
                                            const Progress& progress = {});

} // namespace pagefit
