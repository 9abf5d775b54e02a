#pragma once

#include "io/analysis/analysis.h"
#include "io/import/recording/channels.h"

namespace pagefit {

/// The runs that were measured with every channel at the same point.
struct Stop {
    std::vector<std::size_t> runs;
    std::vector<Point> points; ///< of the inputs, and then of the outputs
    std::string name;          ///< the points that not all stops share
    std::string origin;        ///< its file, or its run
};

/// What a run tells of itself.
struct RunPoints {
    std::string origin;
    std::vector<Point> inputs;
    std::vector<Point> outputs;
};

using RunSide = std::vector<Point> RunPoints::*;

/// Whether the points of that side differ between the runs.
[[nodiscard]] bool moves(std::span<const RunPoints> runs, RunSide side);

[[nodiscard]] std::vector<RunPoints> pointsOfRuns(std::span<const RecordedChannel> inputs,
                                                  std::span<const RecordedChannel> outputs);

/// The typed names of the channels that their quantities or units show to be forces, and motions. Nothing
/// unless there are both.
[[nodiscard]] std::pair<std::vector<std::string>, std::vector<std::string>>
forcesAndMotions(std::span<const RecordedChannel> channels);

/// With the typed points in place of the files'. A side that is to rove, and has the same points in every
/// run, is numbered in their order. Throws InputError where the typed points are too few or too many.
[[nodiscard]] std::vector<RunPoints> withChoice(std::vector<RunPoints> runs, const StructureChoice& choice);

/// The stops of a roving test in their order, or none where the runs are repeats.
[[nodiscard]] std::vector<Stop> routeOf(std::vector<RunPoints> runs, const StructureChoice& choice);

} // namespace pagefit
