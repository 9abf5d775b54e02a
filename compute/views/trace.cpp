#include "compute/views/trace.h"

#include "compute/parallel.h"
#include "compute/views/pyramid.h"

#include <cmath>

namespace pagefit {

Trace::Trace(std::shared_ptr<const PageAxis> axis, const std::function<double(std::size_t)>& valueOfPage,
             std::span<const std::uint8_t> excited)
    : m_axis(std::move(axis)), m_values(m_axis->size()), m_parts(m_axis->size())
{
    parallelFor(m_values.size(), 8192, [&](std::size_t begin, std::size_t end) {
        for (std::size_t position = begin; position < end; ++position) {
            const std::size_t page = m_axis->pageAt(position);
            m_values[position] = valueOfPage(page);
            m_parts[position] = excited.empty() || excited[page] != 0 ? Part::Excited : Part::Unexcited;
        }
    });
    findExtremes(Part::Excited);
    findExtremes(Part::Unexcited);
}

void Trace::findExtremes(Part part)
{
    Extremes& extremes = m_extremes[static_cast<std::size_t>(part)];
    for (std::size_t position = 0; position < m_values.size(); ++position) {
        const double value = m_values[position];
        if (m_parts[position] != part || !std::isfinite(value))
            continue;
        extremes.finite.include(value);
        if (value > 0)
            extremes.positive.include(value);
    }
    for (std::size_t count = m_values.size() / pyramidFanOut; count > 0; count /= pyramidFanOut) {
        std::vector<Extent> level(count);
        for (std::size_t below = 0; below < count * pyramidFanOut; ++below)
            level[below / pyramidFanOut].include(node(part, extremes.levels.size(), below));
        extremes.levels.push_back(std::move(level));
    }
}

Extent Trace::node(Part part, std::size_t level, std::size_t index) const
{
    if (level > 0)
        return m_extremes[static_cast<std::size_t>(part)].levels[level - 1][index];
    return m_parts[index] == part ? Extent{m_values[index], m_values[index]} : Extent{};
}

Extent Trace::extent(Part part, std::size_t first, std::size_t end) const
{
    Extent found;
    visitPyramid(first, end,
                 [&](std::size_t level, std::size_t index) { found.include(node(part, level, index)); });
    return found;
}

Extent Trace::finiteExtent(Part part, bool positiveOnly) const
{
    const Extremes& extremes = m_extremes[static_cast<std::size_t>(part)];
    return positiveOnly ? extremes.positive : extremes.finite;
}

} // namespace pagefit
