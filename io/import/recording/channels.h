#pragma once

#include "io/source/lookup.h"

namespace pagefit {

/// One time series in a source. Its samples are read on demand.
struct RecordedChannel {
    /// Samples that lie `stride` elements apart in an array, from element `first`.
    struct Run {
        std::shared_ptr<const Array> array;
        std::size_t first = 0;
        std::size_t stride = 1;
        std::size_t samples = 0;
        std::size_t lead = 0; ///< where the array's first channel starts in this run
        double factor = 1;    ///< from this run's unit to the channel's

        bool operator==(const Run&) const = default;
    };

    std::string typedName; ///< picks just this channel, as in "force" or "data[2]"
    Channel channel;
    std::vector<Run> runs;
    Arrays stack; ///< the arrays that its runs lie in

    [[nodiscard]] const ArrayInfo& info() const { return runs.front().array->info; }
    /// Of the longest run.
    [[nodiscard]] std::size_t samples() const;
    /// "'force' in rig.csv", for messages.
    [[nodiscard]] std::string where() const;
};

/// "time", "channel" or "run" for each axis of an array, as asked or else by default. Throws InputError.
[[nodiscard]] std::vector<std::string> axisRoles(const ArrayInfo& info, std::span<const std::string> asked);

/// The channels that names such as "force", "data", "data[2-4]", "*:force" and "u*" pick. `axes` gives the
/// roles of an array's axes, or is empty for the default. Throws InputError.
[[nodiscard]] std::vector<RecordedChannel>
findChannels(const Source& source, std::span<const std::string> names, std::span<const std::string> axes);

/// Every channel that could be an input or an output. With `filesAsRuns`, those that all files hold.
[[nodiscard]] std::vector<RecordedChannel>
listChannels(const Source& source, std::span<const std::string> axes, bool filesAsRuns = false);

/// Channels whose recorder was cut off end where the first of them does. Refuses runs that lack their
/// partner.
void alignChannels(std::span<RecordedChannel> channels, std::vector<std::string>& notes);

/// Tells the pages made from these channels the names of their runs, and where on the structure each channel
/// was measured.
void addOrigins(std::span<const RecordedChannel> channels, Batch& batch);

} // namespace pagefit
