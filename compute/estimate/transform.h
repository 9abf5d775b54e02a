#pragma once

#include "compute/estimate/method.h"
#include "compute/estimate/window.h"

namespace pagefit {

/// The stretches of a recording that become rows, and how they are prepared.
struct Cut {
    std::size_t length = 0;    ///< of the transform. A shorter row is filled up with zeros.
    std::vector<Excerpt> rows; ///< run by run, and in order of time
    Window window = Window::None;
    double windowEnd = exponentialWindowEnd;
    bool offsetIsMedian = false; ///< a pulse moves the mean, which is then no offset
    /// For each input, or none: a level. The input counts as 0 except near the samples that exceed it.
    std::vector<double> inputGates = {};
    /// For each run of each channel, or none: a drift per sample, which is taken out.
    std::vector<double> slopes = {};
};

/// Throws InputError unless there is room for the samples, such spectra, and so many bytes more for each
/// channel.
void requireMemory(const Study& study, std::size_t rows, std::size_t pages, std::size_t moreForChannel);

/// Pages for the recording's channels, with their values unset and their axis at 0 Hz. With references, they
/// are fitted as a closed loop. Throws InputError where they would take too much memory. Those that
/// will stay on a `card` get no room here.
[[nodiscard]] Batch makeSpectra(const Study& study, std::size_t rows, std::size_t pages,
                                const SamplesOnCard* card = nullptr);

/// A channel, and the column of A, B or Z that it becomes.
struct SeriesColumn {
    const double* samples;
    Complex* firstPage;
    std::size_t pageStride;
};

/// Where `outputs` are given, they stand for the recording's.
[[nodiscard]] std::vector<SeriesColumn> seriesColumns(const Recording& recording, Batch& spectra,
                                                      std::span<const SampleArray> outputs = {});

/// A spectrum is the unscaled real FFT, with the sign exp(-i w t), of the detrended, windowed row. The
/// samples of the columns lie as those of the recording do.
void transformColumns(const Recording& recording, const Cut& cut, Detrend detrend,
                      std::span<const SeriesColumn> columns, const Progress& progress);

/// Makes a page of each frequency line. A card takes only rows of the full length, with a window and a trend.
[[nodiscard]] Estimate transformRows(const Study& study, const Cut& cut, const SamplesOnCard* card = nullptr);

/// Detrending then leaves only rounding at 0 Hz, which would be fitted as if it were data.
[[nodiscard]] bool isEmptyAtZero(const Cut& cut, Detrend detrend);

} // namespace pagefit
