#pragma once

#include "compute/base/progress.h"
#include "compute/estimate/segmentation.h"

namespace pagefit {

/// Cuts a recording into segments, which become rows, and transforms them to frequency lines, which become
/// pages. A spectrum is the unscaled real FFT, with the sign exp(-i w t), of the detrended, windowed segment.
/// The thread count changes no bit. Throws InputError where the settings do not suit the recording.
[[nodiscard]] Batch transformRecording(const Recording& recording, const SpectrumSettings& settings,
                                       const Progress& progress = {});

} // namespace pagefit
