#pragma once

#include "ui/document/snapshots.h"

namespace pagefit {

/// A response that is kept for comparison. It holds no measurements, so it outlives its file cheaply.
struct PinnedResponse {
    explicit PinnedResponse(const Solution& solution);

    /// The entry that answers to one of another batch: by the channels' names or, where the shapes agree, by
    /// place. None where the units differ.
    [[nodiscard]] std::optional<std::pair<std::size_t, std::size_t>>
    match(const OpenDataset& dataset, std::size_t column, std::size_t output) const;

    QString label;
    Fit fit;
    std::shared_ptr<const PageAxis> axis;
    std::vector<Channel> inputs;
    std::vector<Channel> outputs;
};

/// Neighbouring inputs or outputs.
struct ChannelSpan {
    std::size_t first = 0;
    std::size_t count = 1;

    bool operator==(const ChannelSpan&) const = default;
};

/// What the Response tab's controls say, for its plots to read.
struct ResponseSettings {
    ChannelSpan inputs;
    ChannelSpan outputs;
    bool decibels = true;
    bool phase = true;
    bool bands = true;
    bool coherence = true;
    std::shared_ptr<const PinnedResponse> pinned;

    [[nodiscard]] bool showsOneEntry() const { return inputs.count == 1 && outputs.count == 1; }
};

} // namespace pagefit
