#include "ui/reduce/trace.h"

#include "compute/base/parallel.h"
#include "compute/response/bands.h"
#include "ui/reduce/pyramid.h"

#include <cmath>
#include <cstring>
#include <utility>

namespace pagefit {

Trace::Trace(std::shared_ptr<const PageAxis> axis, const std::function<double(std::size_t)>& valueOfPage,
             std::span<const std::uint8_t> excited, Scale scale)
    : m_axis(std::move(axis)), m_scale(scale), m_values(m_axis->size()), m_parts(m_axis->size())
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
    if (std::memchr(m_parts.data(), static_cast<int>(part), m_parts.size()) == nullptr)
        return;
    Extremes extremes;
    std::vector<Extent> level(m_values.size() / pyramidFanOut);
    for (std::size_t first = 0; first < m_values.size(); first += pyramidFanOut) {
        const std::size_t end = std::min(first + pyramidFanOut, m_values.size());
        const auto extentWhere = [&](auto counts) {
            Extent found;
            for (std::size_t position = first; position < end; ++position)
                if (m_parts[position] == part && counts(m_values[position]))
                    found.include(m_values[position]);
            return found;
        };
        const Extent node = extentWhere([](double) { return true; });
        const bool finite = std::isfinite(node.high - node.low);
        extremes.finite.include(finite ? node
                                       : extentWhere([](double value) { return std::isfinite(value); }));
        if (node.high > 0)
            extremes.positive.include(finite && node.low > 0 ? node : extentWhere([](double value) {
                return value > 0 && std::isfinite(value);
            }));
        if (end - first == pyramidFanOut)
            level[first / pyramidFanOut] = node;
    }
    extremes.levels = pyramidOver(std::move(level));
    m_extremes[static_cast<std::size_t>(part)] = std::move(extremes);
}

double Trace::shown(double value) const
{
    return m_scale == Scale::Decibels ? toDecibels(value) : value;
}

Extent Trace::shown(Extent extent) const
{
    return extent.empty() ? extent : Extent{shown(extent.low), shown(extent.high)};
}

Extent Trace::extent(Part part, std::size_t first, std::size_t end) const
{
    const auto& levels = m_extremes[static_cast<std::size_t>(part)].levels;
    Extent found;
    visitPyramid(first, end, [&](std::size_t level, std::size_t index) {
        if (level == 0 && m_parts[index] == part)
            found.include(m_values[index]);
        else if (level > 0 && !levels.empty())
            found.include(levels[level - 1][index]);
    });
    return shown(found);
}

Extent Trace::finiteExtent(Part part, bool positiveOnly) const
{
    const Extremes& extremes = m_extremes[static_cast<std::size_t>(part)];
    return shown(positiveOnly || m_scale == Scale::Decibels ? extremes.positive : extremes.finite);
}

} // namespace pagefit
