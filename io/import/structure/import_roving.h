#pragma once

#include "io/run/input.h"

namespace pagefit {

/// Fits and judges each stop of a roving test by itself, all on the same lines, and merges them into a
/// finished response. Nothing where the runs of the recording are repeats.
[[nodiscard]] std::optional<Input> importRoving(const Source& source, const Analysis& analysis,
                                                const Progress& progress,
                                                std::optional<std::size_t> memoryLimit);

/// For a preview: the pages of the recording or, if it is a roving test, of its first stop.
[[nodiscard]] Input sampleRecording(const Source& source, const ImportSettings& settings,
                                    const Progress& progress, std::optional<std::size_t> memoryLimit);

/// A roving test of files that each hold the finished response of one stop. Nothing unless the choice says
/// so.
[[nodiscard]] std::optional<Input> importRovingResponses(const Source& source, const ImportSettings& settings,
                                                         const Progress& progress);

} // namespace pagefit
