#include "ui/reduce/trace.h"

#include "compute/base/parallel.h"
#include "ui/reduce/pyramid.h"

#include <cmath>
#include <utility>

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
    if (std::ranges::find(m_parts, part) == m_parts.end())
        return;
    Extremes extremes;
    std::vector<Extent> level(m_values.size() / pyramidFanOut);
    for (std::size_t index = 0; index < level.size(); ++index)
        level[index] = valuesExtent(part, index * pyramidFanOut, (index + 1) * pyramidFanOut);
    for (std::size_t position = 0; position < m_values.size(); ++position) {
        const double value = m_values[position];
        if (m_parts[position] != part || !std::isfinite(value))
            continue;
        extremes.finite.include(value);
        if (value > 0)
            extremes.positive.include(value);
    }
    extremes.levels = pyramidOver(std::move(level));
    m_extremes[static_cast<std::size_t>(part)] = std::move(extremes);
}

Extent Trace::valuesExtent(Part part, std::size_t first, std::size_t end) const
{
    Extent found;
    for (std::size_t position = first; position < end; ++position)
        if (m_parts[position] == part)
            found.include(m_values[position]);
    return found;
}

Extent Trace::extent(Part part, std::size_t first, std::size_t end) const
{
    const auto& levels = m_extremes[static_cast<std::size_t>(part)].levels;
    Extent found;
    visitPyramid(first, end, [&](std::size_t level, std::size_t index) {
        if (level == 0)
            found.include(valuesExtent(part, index, index + 1));
        else if (!levels.empty())
            found.include(levels[level - 1][index]);
    });
    return found;
}

Extent Trace::finiteExtent(Part part, bool positiveOnly) const
{
    const Extremes& extremes = m_extremes[static_cast<std::size_t>(part)];
    return positiveOnly ? extremes.positive : extremes.finite;
}

} // namespace pagefit
