#include "ui/reduce/page_axis.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace pagefit {
namespace {

bool tellsPagesApart(std::vector<double> values)
{
    if (!std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); }))
        return false;
    std::sort(values.begin(), values.end());
    return std::adjacent_find(values.begin(), values.end()) == values.end();
}

} // namespace

PageAxis::PageAxis(const Labels& batch)
    : m_followsBatchAxis(tellsPagesApart(batch.axis)),
      m_channel(m_followsBatchAxis ? batch.axisChannel : Channel{"page", ""})
{
    const std::vector<double> values =
        m_followsBatchAxis ? batch.axis
                           : std::vector<double>(batch.pageNumbers.begin(), batch.pageNumbers.end());
    m_pages.resize(values.size());
    std::iota(m_pages.begin(), m_pages.end(), 0);
    if (!std::ranges::is_sorted(values))
        std::ranges::sort(m_pages, {}, [&](std::size_t page) { return values[page]; });
    m_keys.resize(values.size());
    m_positions.resize(values.size());
    for (std::size_t position = 0; position < values.size(); ++position) {
        m_keys[position] = values[m_pages[position]];
        m_positions[m_pages[position]] = position;
    }
}

std::size_t PageAxis::firstFrom(double key) const
{
    return std::lower_bound(m_keys.begin(), m_keys.end(), key) - m_keys.begin();
}

std::size_t PageAxis::roundPositionFrom(double key, double latestKey) const
{
    std::size_t position = 0;
    for (std::size_t stride = std::bit_floor(size()); stride > 0; stride /= 2) {
        if (position == size() || m_keys[position] >= key)
            break;
        if (position + stride <= size() && m_keys[position + stride - 1] < latestKey)
            position += stride;
    }
    return position;
}

std::size_t PageAxis::nearestPosition(double key) const
{
    const std::size_t right = std::min(firstFrom(key), size() - 1);
    return right > 0 && key - m_keys[right - 1] < m_keys[right] - key ? right - 1 : right;
}

} // namespace pagefit
