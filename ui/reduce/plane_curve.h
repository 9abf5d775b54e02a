#pragma once

#include "ui/reduce/trace.h"

namespace pagefit {

/// A path through the complex plane, kept so that drawing it costs by the pixel and not by the point.
class PlaneCurve {
public:
    struct Box {
        Extent real;
        Extent imaginary;
    };

    /// The points must be finite.
    explicit PlaneCurve(std::vector<Complex> points);

    [[nodiscard]] const std::vector<Complex>& points() const { return m_points; }
    [[nodiscard]] Box bounds() const;

    /// Some of the points, in order, from at most `pieces` stretches of the path. A stretch is divided until
    /// it is out of `view` or smaller than `pixel`. It keeps its ends and the point furthest from 0, so no
    /// peak is lost.
    [[nodiscard]] std::vector<Complex> outline(const Box& view, double pixel, std::size_t pieces) const;

    /// The index of the point nearest to `place`. There must be one.
    [[nodiscard]] std::size_t nearest(Complex place) const;

private:
    struct PageStretch {
        Box box;
        std::size_t furthest = 0;
    };

    /// The stretch of 2^level points with this index.
    [[nodiscard]] PageStretch stretch(std::size_t level, std::size_t index) const;

    std::vector<Complex> m_points;
    std::vector<std::vector<PageStretch>> m_levels; ///< from level 1
};

} // namespace pagefit
