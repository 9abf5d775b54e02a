#pragma once

#include "compute/pages/shape.h"
#include "compute/structure/geometry.h"

#include <cstdint>

namespace pagefit {

using Vector3 = std::array<float, 3>;

/// A geometry as it is drawn: about the origin, within a radius of 1, and with its nodes counted from 0.
struct Mesh {
    /// `geometry` may be null, and the points then lie in a row.
    Mesh(const Geometry* geometry, std::span<const Point> points);

    Geometry drawn;
    std::vector<int> nodes; ///< ascending
    std::vector<Vector3> places;
    std::vector<std::array<std::uint32_t, 4>> faces;
    std::vector<std::array<std::uint32_t, 2>> edges; ///< the lines, and each side of a face once
    std::vector<std::array<std::uint32_t, 2>>
        outline; ///< of those, the ones that do not lie between two faces
    /// The axes that point to the right and upwards, before the view is turned.
    std::size_t right = 0;
    std::size_t up = 2;
};

/// How one node moves: the real parts along X, Y and Z, and then the imaginary ones.
using Swing = std::array<float, 6>;

/// For each node of the mesh, scaled so that the greatest has a norm of 1. One that was not measured is all
/// 0, and turning does not show.
[[nodiscard]] std::vector<Swing> swingsOn(const Mesh& mesh, std::span<const Point> points,
                                          std::span<const Complex> values);

[[nodiscard]] float sizeOf(const Swing& swing);

} // namespace pagefit
