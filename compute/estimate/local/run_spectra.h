#pragma once

#include "compute/estimate/kernel/local_problem.h"
#include "compute/estimate/method.h"
#include "compute/estimate/real_fft.h"

#include <map>

namespace pagefit {

/// Neighbours in Recording::channels().
struct ChannelRange {
    std::size_t first = 0;
    std::size_t count = 0;
};

/// An output that still moved at the end of a step was continued as an exponential.
struct Forecast {
    std::size_t output = 0;
    double doubt = 0; ///< by how much two such forecasts differ on the first line, beside the output's range
    bool levelsOff = true; ///< they agree on its final level
};

/// The unbroken pieces of the runs, each transformed as a whole.
struct RunSpectra {
    std::vector<Excerpt> parts;
    std::vector<LocalPiece> pieces;  ///< of those parts
    std::shared_ptr<CardQueue> card; ///< that holds `lines` and `residual`; null for the host
    /// The pieces of one channel after another. White noise is as large in a short piece as in a long one.
    std::shared_ptr<Complex> lines;
    std::shared_ptr<Complex> residual;       ///< room for the outputs', laid out alike
    std::size_t stride = 0;                  ///< from one channel to the next
    Buffer<Complex> transient;               ///< what differencing makes of a flat one; empty without it
    std::map<std::size_t, RealFft> waysBack; ///< on the host, for each length
    ChannelRange drives;                     ///< the references, or else the inputs
    ChannelRange responses;                  ///< all other channels
    bool differenced = false;
    std::optional<Forecast> forecast; ///< the least sure one, where differenced
    std::ptrdiff_t lag = 0; ///< samples by which the outputs were moved forward, to meet their cause
    /// For each response: the variance on a line of its converter's rounding, where no noise dithers that.
    std::vector<double> rounding;

    /// Without differencing, the line at 0 Hz holds the sensors' offsets.
    [[nodiscard]] int firstLine() const { return differenced && (!forecast || forecast->levelsOff) ? 0 : 1; }
};

/// The runs without these stretches, which are in order of their starts. What is left may be in several
/// pieces.
[[nodiscard]] std::vector<Excerpt> piecesWithout(const Recording& recording,
                                                 std::span<const Excerpt> leftOut);

/// With `differenced`, they are the spectra of the changes from sample to sample, scaled back to an even
/// noise. Those have the exact ratio X for a piece that starts and ends at rest, at whatever levels.
/// A card takes no differences, and only lengths that cardTransforms(); the host does the rest.
[[nodiscard]] RunSpectra transformPieces(const Study& study, std::span<const Excerpt> pieces,
                                         bool differenced, const SamplesOnCard* card = nullptr);

/// The samples of each output's residual, as in TimeSeries, on the processor of the spectra. They are 0
/// outside the pieces.
[[nodiscard]] std::vector<SampleArray> samplesOfResidual(const Recording& recording, RunSpectra runs);

} // namespace pagefit
