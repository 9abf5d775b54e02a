#pragma once

#include "ui/response/response_scene.h"

namespace pagefit {

/// More panels than this each way could not be read.
inline constexpr std::size_t mostChannelsShown = 4;

/// Neighbouring inputs or outputs.
struct ChannelSpan {
    std::size_t first = 0;
    std::size_t count = 1;

    [[nodiscard]] std::size_t end() const { return first + count; }
    bool operator==(const ChannelSpan&) const = default;
};

/// All of `channels`, in spans of about equal size and of at most `most`.
[[nodiscard]] inline std::vector<ChannelSpan> channelGroups(std::size_t channels, std::size_t most)
{
    std::vector<ChannelSpan> spans;
    for (std::size_t left = (channels + most - 1) / most, first = 0; left > 0; --left) {
        spans.push_back({first, (channels - first + left - 1) / left});
        first = spans.back().end();
    }
    return spans;
}

/// What a tab's controls say, for its plots to read.
struct ResponseSettings {
    std::shared_ptr<const ResponseScene> scene;
    QString whyEmpty; ///< while there is no scene

    ChannelSpan inputs;
    ChannelSpan outputs;
    bool decibels = true;
    bool phase = true;
    bool wrapped = false;
    bool bands = true;
    bool coherence = true;
    bool together = false; ///< the outputs share their axes
    AxisLimits magnitudeLimits;
    AxisLimits phaseLimits;

    /// What typed limits of the magnitude are meant for.
    [[nodiscard]] std::string scale() const
    {
        return scene ? (quantityTitle(scene->quantity) + ' ' + scene->magnitudeUnit(0, 0, decibels))
                           .toStdString()
                     : "";
    }
    /// Whether the matrix is too large to be shown whole.
    [[nodiscard]] bool isLarge() const
    {
        return scene && std::max(scene->data.response.inputs.size(), scene->data.response.outputs.size()) >
                            mostChannelsShown;
    }
    [[nodiscard]] bool showsOneEntry() const { return inputs.count == 1 && outputs.count == 1; }
};

} // namespace pagefit
