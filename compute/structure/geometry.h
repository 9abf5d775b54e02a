#pragma once

#include "compute/pages/finding.h"
#include "compute/pages/shape.h"
#include "compute/structure/points.h"

#include <array>
#include <map>
#include <set>

namespace pagefit {

using Position = std::array<double, 3>;

/// The directions of a node's X, Y and Z, in global coordinates.
using Axes = std::array<Position, 3>;
inline constexpr Axes globalAxes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

/// The nodes of a structure, and what joins them, by their numbers. A line or a face may name a node that is
/// missing.
struct Geometry {
    /// Of nodes, of lines and of faces. Drawing a million takes a second.
    static constexpr std::size_t most = 1'000'000;

    std::map<int, Position> nodes;
    std::set<std::array<int, 2>> lines;
    std::set<std::array<int, 4>> faces; ///< a triangle repeats its last corner
    std::map<int, Axes> axes;           ///< of the nodes that do not have the global ones
    std::set<int> unknownAxes;          ///< the nodes whose coordinate system could not be read
    std::string unit;                   ///< of the places; may be empty

    /// Adds what it lacks. Returns false if a node that both have lies elsewhere.
    bool add(const Geometry& other);
    /// For each measured node, its displacement along the global axes. A direction that was not measured is
    /// 0.
    [[nodiscard]] std::map<int, std::array<Complex, 3>> displacements(std::span<const Point> points,
                                                                      std::span<const Complex> values) const;
};

/// For a structure of which only the points are known: its nodes in a row, along an axis in which none moves
/// if there is one.
[[nodiscard]] Geometry rowOfNodes(std::span<const Point> points);

/// Joins nodes that nothing joins yet, if they lie in a row or in a plane.
[[nodiscard]] Geometry meshed(Geometry geometry);

/// Where the geometry cannot show these points, or not as they were measured.
[[nodiscard]] std::vector<Finding> judgeGeometry(const Geometry& geometry, std::span<const Point> points);

} // namespace pagefit
