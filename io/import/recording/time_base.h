#pragma once

#include "io/import/recording/channels.h"
#include "io/import/recording/name_index.h"

#include <array>
#include <map>
#include <set>

/// What the neighbours of a channel in its file say about the times of its samples.
namespace pagefit {

/// Samples that may be the times of a channel.
struct TimeBase {
    enum class Evidence {
        Name,      ///< a vector named time, of the channel's length
        Structure, ///< the format says so, or they are dates
        Hint,      ///< a word in the name, or a unit of time
        Place,     ///< a first column with no name
        None,      ///< any first column. It counts only if it rises at the rate that is known.
    };

    RecordedChannel::Run stamps;
    Evidence evidence = Evidence::None;
    std::string name;
    std::optional<double> seconds; ///< in its unit, where that is known
};

/// Whether an array's name says that it holds the times of samples.
[[nodiscard]] bool isTimeColumn(const ArrayInfo& info);

class Neighbours {
public:
    /// None of the `chosen` channels is taken for a time base on slight evidence.
    Neighbours(const Source& source, std::span<const RecordedChannel> chosen);

    /// The likeliest first.
    [[nodiscard]] std::vector<TimeBase> timeBases(const RecordedChannel::Run& run) const;

    /// Those that lie nearest to the channel, and so should agree.
    [[nodiscard]] std::vector<StatedRate> statedRates(const ArrayInfo& channel) const;

    /// Throws InputError where the file has times that cannot be read, since they may hide a gap.
    void requireSoundTimes(const ArrayInfo& channel) const;

private:
    /// What an array may tell of its neighbours.
    enum Role { NamedTimes, StatedTimes, HintedTimes, Rate, Decimation, Roles };

    struct Shelf {
        Arrays arrays;
        NameIndex names;
    };
    using Shelves = std::array<Shelf, Roles>;

    struct File {
        Shelves shelves;
        Arrays firstColumns; ///< of its tables, in their order
        std::vector<const StatedRate*> rates;
        NameIndex rateNames;
        std::vector<const SkippedItem*> damaged;
    };

    static void shelve(const std::shared_ptr<Array>& array, Shelves& shelves);
    /// The arrays of a role that suit, the nearest to the channel first.
    [[nodiscard]] Arrays nearest(const ArrayInfo& channel, Role role,
                                 const std::function<bool(const ArrayInfo&)>& suits = {}) const;

    std::map<std::filesystem::path, File> m_files;
    Shelves m_lone; ///< each is all that its file holds, as t.npy is, and may serve any other file
    std::set<std::pair<const Array*, std::size_t>> m_chosen;
};

} // namespace pagefit
