#pragma once

#include "compute/pages/shape.h"
#include "compute/structure/points.h"

namespace pagefit {

struct Model;
struct Response;

/// How the points of a structure move at one frequency.
struct ModeShape {
    double frequency = 0;
    double damping = 0;
    /// For each point its displacement, in 1/√kg if `massNormalised`, and else with the greatest as 1. NaN
    /// where it was not measured.
    std::vector<Complex> values;
    bool massNormalised = false;
    bool physical = true;

    /// 0 where all points move in phase or against it, and 1 for a wave that travels.
    [[nodiscard]] double complexity() const;
};

struct Shapes {
    std::vector<Point> points; ///< ascending, with no direction negative
    std::vector<ModeShape> modes;
};

/// The points of the side that has more, and those of the other where a driving point ties the two. Channels
/// with no points of their own are the nodes 1, 2 and so on.
[[nodiscard]] std::vector<Point> pointsOf(const Response& response);

/// One for each mode of the model.
[[nodiscard]] Shapes shapesOf(const Response& response, const Model& model);

/// The measured motion on one line, for the reference that gives most, and the name of that.
[[nodiscard]] std::pair<Shapes, std::string> deflectionAt(const Response& response, std::size_t line);

/// Column-major, with a row for each mode of `rows`. It covers the points that both have, and is NaN if those
/// are fewer than two.
[[nodiscard]] std::vector<double> macMatrix(const Shapes& rows, const Shapes& columns);

} // namespace pagefit
