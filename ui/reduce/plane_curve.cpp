#include "ui/reduce/plane_curve.h"

namespace pagefit {

PlaneCurve::PlaneCurve(std::vector<Complex> points) : m_points(std::move(points))
{
    for (std::size_t below = m_points.size(); below > 1; below = m_levels.back().size()) {
        std::vector<PageStretch> level((below + 1) / 2);
        for (std::size_t index = 0; index < level.size(); ++index) {
            PageStretch& both = level[index] = stretch(m_levels.size(), 2 * index);
            const PageStretch second = stretch(m_levels.size(), std::min(2 * index + 1, below - 1));
            both.box.real.include(second.box.real);
            both.box.imaginary.include(second.box.imaginary);
            if (std::norm(m_points[second.furthest]) > std::norm(m_points[both.furthest]))
                both.furthest = second.furthest;
        }
        m_levels.push_back(std::move(level));
    }
}

PlaneCurve::PageStretch PlaneCurve::stretch(std::size_t level, std::size_t index) const
{
    if (level > 0)
        return m_levels[level - 1][index];
    const Complex point = m_points[index];
    return {{{point.real(), point.real()}, {point.imag(), point.imag()}}, index};
}

PlaneCurve::Box PlaneCurve::bounds() const
{
    return m_points.empty() ? Box{} : stretch(m_levels.size(), 0).box;
}

std::vector<Complex> PlaneCurve::outline(const Box& view, double pixel, std::size_t pieces) const
{
    if (m_points.empty())
        return {};
    const auto showsDetail = [&](const Box& box) {
        const auto overlap = [](Extent a, Extent b) { return a.low <= b.high && b.low <= a.high; };
        return overlap(box.real, view.real) && overlap(box.imaginary, view.imaginary) &&
               std::max(box.real.high - box.real.low, box.imaginary.high - box.imaginary.low) > pixel;
    };
    using Place = std::pair<std::size_t, std::size_t>;
    std::vector<Place> chosen{{m_levels.size(), 0}};
    for (std::size_t finest = m_levels.size(); finest > 0; --finest) {
        std::vector<Place> finer;
        for (const auto& [level, index] : chosen) {
            const bool divide = level == finest && showsDetail(stretch(level, index).box);
            finer.push_back(divide ? Place{level - 1, 2 * index} : Place{level, index});
            if (divide && (2 * index + 1) << (level - 1) < m_points.size())
                finer.emplace_back(level - 1, 2 * index + 1);
        }
        if (finer.size() > pieces)
            break;
        chosen = std::move(finer);
    }
    std::vector<Complex> kept;
    for (const auto& [level, index] : chosen) {
        const std::size_t last = std::min((index + 1) << level, m_points.size()) - 1;
        for (const std::size_t point : {index << level, stretch(level, index).furthest, last})
            if (kept.empty() || kept.back() != m_points[point])
                kept.push_back(m_points[point]);
    }
    return kept;
}

std::size_t PlaneCurve::nearest(Complex place) const
{
    const auto distance = [place](Complex point) { return std::norm(point - place); };
    return static_cast<std::size_t>(std::ranges::min_element(m_points, {}, distance) - m_points.begin());
}

} // namespace pagefit
