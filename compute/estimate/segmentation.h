#pragma once

#include "compute/estimate/recording.h"
#include "compute/estimate/settings.h"

namespace pagefit {

inline constexpr std::size_t shortestSegment = 4;

/// How a recording is cut. Segments become rows: run by run, and in order of time within a run.
struct Segmentation {
    std::size_t length = 0; ///< samples in a segment
    std::size_t hop = 0;    ///< samples from the start of one to the start of the next
    std::size_t perRun = 0; ///< in the longest
    std::size_t rows = 0;
    std::size_t pages = 0;    ///< frequency lines, from 0 to half the rate
    std::size_t leftOver = 0; ///< samples at the ends of all runs that fill no segment
    double resolution = 0;    ///< hertz between lines
};

/// Throws InputError for a rate, a length or an overlap that no method can use.
void requireUsable(const RecordingSize& size, const SpectrumSettings& settings);

/// Without a length in the settings, takes the longest that leaves 32 rows, and 8 for each input: the whole
/// run or a power of two, up to 65,536. Throws InputError for settings that do not suit the recording.
[[nodiscard]] Segmentation planSegments(const RecordingSize& size, const SpectrumSettings& settings);

[[nodiscard]] std::vector<Excerpt> segmentsOf(const RecordingSize& size, const Segmentation& plan);

} // namespace pagefit
