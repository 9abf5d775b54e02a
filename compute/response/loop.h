#pragma once

#include "compute/response/response.h"

/// A loop that was measured with references. All of this takes each reference to be added to the input in the
/// same place of the list, in that input's unit.
namespace pagefit {

struct LoopFigure {
    double value = 0;
    double hertz = 0;
};

/// One axis, with all other loops closed. A margin is missing where the measured lines hold no such crossing.
struct LoopAxis {
    std::string name;        ///< of its input
    LoopFigure peak;         ///< the greatest |S|, as a ratio
    bool peakAtEdge = false; ///< on the first or last usable line, so it may rise beyond
    /// |S| lies within 0.5 and 2 at the highest lines, as it must beyond the bandwidth of any loop.
    bool returnsToOne = true;
    std::optional<LoopFigure> phaseMargin;   ///< the least, in degrees
    std::optional<LoopFigure> gainMargin;    ///< the decibels by which the gain may rise
    std::optional<LoopFigure> lowGainMargin; ///< the decibels by which it may fall, as a positive number
};

struct Loop {
    /// One input, and an output for each axis: L = 1 / S(axis, axis) - 1, which is critical at -1.
    Response openLoop;
    std::vector<LoopAxis> axes;
};

/// Nothing unless the sensitivity has a reference for each input, and usable frequencies.
[[nodiscard]] std::optional<Loop> loopOf(const Response& sensitivity);

/// "peak 2.1 (6.4 dB) at 310 Hz, phase margin 35° at 120 Hz, gain margin +7.2 dB at 480 Hz"
[[nodiscard]] std::string describeLoopAxis(const LoopAxis& axis);

} // namespace pagefit
