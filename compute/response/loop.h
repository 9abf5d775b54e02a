#pragma once

#include "compute/response/response.h"

/// The peaks and margins of a feedback loop, from its sensitivity S. docs/rotor.md defines them.
namespace pagefit {

/// What a response is to its loop. With negative feedback, S = (I + L)⁻¹ = I - T.
enum class LoopRole { OpenLoop, Sensitivity, ClosedLoop };

struct LoopOptions {
    std::optional<LoopRole> role;    ///< where set, the response itself gives S
    std::optional<double> peakLimit; ///< the user's, on each axis's |S|

    bool operator==(const LoopOptions&) const = default;
};

struct LoopFigure {
    double value = 0;
    double hertz = 0;
    double error = 0; ///< the standard error of the value
};

/// One axis, with all other loops closed. A margin is missing unless the measured lines show it.
struct LoopAxis {
    std::string name;        ///< of the channel to which the reference is added
    LoopFigure peak;         ///< the greatest |S|, as a ratio
    bool peakAtEdge = false; ///< on the first or last usable line, so it may rise beyond
    /// S is near 1 at the highest lines, as it must be beyond the bandwidth of any loop.
    bool returnsToOne = true;
    /// |L| may pass 1 where nothing was measured. The margins, and perhaps the peak, are then unknown.
    bool beyondBand = false;
    std::optional<LoopFigure> phaseMargin;   ///< the least, in degrees
    std::optional<LoopFigure> gainMargin;    ///< the decibels by which the gain may rise
    std::optional<LoopFigure> lowGainMargin; ///< the decibels by which it may fall, as a positive number
};

struct Loop {
    /// One input, and an output for each axis: L = 1 / S(axis, axis) - 1, which is critical at -1.
    Response openLoop;
    Response singular; ///< one entry: the greatest singular value of S
    LoopFigure singularPeak;
    std::vector<LoopAxis> axes;
};

/// Nothing unless the sensitivity is square, and has usable frequencies.
[[nodiscard]] std::optional<Loop> loopOf(const Response& sensitivity);

/// Gives the response the sensitivity that follows from its role. Throws InputError unless it is square.
void takeAsLoop(Response& response, LoopRole role);

/// Replaces the response's findings on its loop. `references` are their names as typed, if there are any.
void judgeLoop(Response& response, const Loop& loop, std::span<const std::string> references);

/// "peak 2.1 (6.4 dB) at 310 Hz, phase margin 35° at 120 Hz, gain margin +7.2 dB at 480 Hz"
[[nodiscard]] std::string describeLoopAxis(const LoopAxis& axis);
/// "peak 2.1 (6.4 dB) at 310 Hz"
[[nodiscard]] std::string describePeak(const LoopFigure& peak);

} // namespace pagefit
