#pragma once

#include "compute/pages/batch.h"
#include "io/source/source.h"

namespace pagefit {

/// Before a name, takes that channel from every file that holds it, each file as further runs.
inline constexpr std::string_view everyFile = "*:";

/// One time series in a source. Its samples are read on demand.
struct RecordedChannel {
    /// Samples that lie `stride` elements apart in an array, from element `first`.
    struct Run {
        std::shared_ptr<const Array> array;
        std::size_t first = 0;
        std::size_t stride = 1;
        std::size_t samples = 0;

        bool operator==(const Run&) const = default;
    };

    std::string typedName; ///< picks just this channel, as in "force" or "data[2]"
    Channel channel;
    std::vector<Run> runs;

    [[nodiscard]] const ArrayInfo& info() const { return runs.front().array->info; }
    /// Of the shortest run.
    [[nodiscard]] std::size_t samples() const;
    /// "'force' in rig.csv", for messages.
    [[nodiscard]] std::string where() const;
};

/// The channels that names such as "force", "data", "data[2-4]" and "*:force" pick. `axes` gives the roles of
/// an array's axes, or is empty for the default. Throws InputError.
[[nodiscard]] std::vector<RecordedChannel>
findChannels(const Source& source, std::span<const std::string> names, std::span<const std::string> axes);

/// Every channel that could be an input or an output. With `filesAsRuns`, those that all files hold.
[[nodiscard]] std::vector<RecordedChannel>
listChannels(const Source& source, std::span<const std::string> axes, bool filesAsRuns = false);

/// An array's name without the file, struct or group that holds it.
[[nodiscard]] std::string_view lastNamePart(std::string_view name);

} // namespace pagefit
