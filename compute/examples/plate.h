#pragma once

#include "compute/estimate/recording.h"
#include "compute/structure/geometry.h"
#include "compute/structure/shapes.h"

namespace pagefit {

/// Hits at each point, points, sensors and lines.
inline constexpr Shape plateShape{3, 63, 2, 1025};

/// A roving hammer on a plate of 2 kg whose edges slide but do not turn, with accelerometers at its corners.
class SimulatedPlate {
public:
    static constexpr double rate = 1280;

    /// Throws InputError for fewer than six points, more than four sensors, or fewer than 257 lines.
    SimulatedPlate(Shape shape, std::uint64_t seed);

    [[nodiscard]] const Geometry& geometry() const { return m_geometry; }
    /// Of unit modal mass.
    [[nodiscard]] const Shapes& truth() const { return m_truth; }
    /// All hits on one point, counted from 0, in one run.
    [[nodiscard]] Recording record(std::size_t point) const;

private:
    Shape m_shape;
    std::uint64_t m_seed;
    Geometry m_geometry;
    Shapes m_truth;
    std::vector<std::size_t> m_sensors;
};

} // namespace pagefit
