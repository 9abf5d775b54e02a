#pragma once

#include "compute/base/progress.h"
#include "io/formats/tdms/stream.h"

#include <deque>
#include <map>
#include <variant>

namespace pagefit {

/// The numbers and texts that describe a file, group or channel. Time stamps are seconds since 1904.
struct TdmsProperties {
    std::map<std::string, std::variant<double, std::string>, std::less<>> values;

    [[nodiscard]] std::optional<double> number(std::string_view name) const;
    /// Empty where there is none.
    [[nodiscard]] std::string text(std::string_view name) const;
};

/// The key of a channel's one stream where it is not DAQmx raw data. Scales name it by this number too.
inline constexpr std::uint32_t tdmsRawSource = 0xFFFFFFFF;

struct TdmsObject {
    std::string path;
    TdmsProperties properties;
    std::map<std::uint32_t, TdmsStream> streams; ///< by the number of the DAQmx scaler, or tdmsRawSource
    bool holdsText = false;
};

struct TdmsIndex {
    std::deque<TdmsObject> objects; ///< in order of first appearance
    bool unfinished = false;        ///< the writer never closed the last segment
};

/// Walks all segments, and finds where each channel's values lie. Refuses a cut or damaged file.
[[nodiscard]] TdmsIndex indexTdms(const InputFile& file, const Progress& progress);

} // namespace pagefit
