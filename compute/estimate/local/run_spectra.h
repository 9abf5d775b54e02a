#pragma once

#include "compute/estimate/method.h"

#include <Eigen/Core>

namespace pagefit {

/// An unbroken piece of a run, transformed as a whole.
struct PieceSpectra {
    Excerpt part;
    double density = 1; ///< its lines to one of the longest run
    /// A row for each line from 0 Hz on, and a column for each of Recording::channels(). White noise is as
    /// large in a short piece as in a long one.
    Eigen::MatrixXcd lines;
    Eigen::VectorXcd transient; ///< what differencing makes of a flat transient; empty without it
    double levelNoise =
        0; ///< times the transient squared, the share of a line's noise that is that of the two levels
    bool rests = false; ///< the drive does, at both ends, so there may be no transient
};

/// Columns of the spectra.
struct ChannelRange {
    Eigen::Index first = 0;
    Eigen::Index count = 0;
};

/// An output that still moved at the end of a step was continued as an exponential.
struct Forecast {
    std::size_t output = 0;
    double doubt = 0; ///< by how much two such forecasts differ on the first line, beside the output's range
    bool levelsOff = true; ///< they agree on its final level
};

struct RunSpectra {
    std::vector<PieceSpectra> pieces;
    ChannelRange drives;    ///< the references, or else the inputs
    ChannelRange responses; ///< all other channels
    bool differenced = false;
    std::optional<Forecast> forecast; ///< the least sure one, where differenced
    std::ptrdiff_t lag = 0; ///< samples by which the outputs were moved forward, to meet their cause
    /// For each response: the variance on a line of its converter's rounding, where no noise dithers that.
    std::vector<double> rounding;

    /// Without differencing, the line at 0 Hz holds the sensors' offsets.
    [[nodiscard]] Eigen::Index firstLine() const
    {
        return differenced && (!forecast || forecast->levelsOff) ? 0 : 1;
    }
};

/// The runs without these stretches, which are in order of their starts. What is left may be in several
/// pieces.
[[nodiscard]] std::vector<Excerpt> piecesWithout(const Recording& recording,
                                                 std::span<const Excerpt> leftOut);

/// With `differenced`, they are the spectra of the changes from sample to sample, scaled back to an even
/// noise. Those have the exact ratio X for a piece that starts and ends at rest, at whatever levels.
[[nodiscard]] RunSpectra transformPieces(const Study& study, std::span<const Excerpt> pieces,
                                         bool differenced);

/// For each column of these spectra, one for each piece, the samples as in TimeSeries. They are 0 outside the
/// pieces.
[[nodiscard]] std::vector<Buffer<double>> samplesOfSpectra(const Recording& recording, const RunSpectra& runs,
                                                           std::span<const Eigen::MatrixXcd> spectra);

} // namespace pagefit
