#pragma once

#include "compute/estimate/recording.h"
#include "io/import/import.h"
#include "io/import/recording/clock.h"

namespace pagefit {

/// All that is decided about a recording before its samples are read.
struct RecordingPlan {
    std::vector<RecordedChannel> channels; ///< the inputs, then the outputs, then the references
    std::size_t outputs = 0;
    RecordingSize size;
    SampleClock clock;
    std::vector<std::string> notes;
    std::vector<std::vector<double>> skews = {}; ///< of each channel, as in TimeSeries
};

/// Reads no more than a time column. Throws InputError, or ChoiceNeeded
/// where roles or the rate are missing.
[[nodiscard]] RecordingPlan planRecording(const Source& source, const RecordingChoice& choice,
                                          std::optional<std::size_t> memoryLimit = {});

[[nodiscard]] Recording readRecording(const RecordingPlan& plan, const Progress& progress);

/// Reads the samples, and makes pages of them by the method that `settings.recording` names. importBatch()
/// does the rest.
[[nodiscard]] Input importRecording(const Source& source, const ImportSettings& settings,
                                    const Progress& progress = {},
                                    std::optional<std::size_t> memoryLimit = {});

} // namespace pagefit
