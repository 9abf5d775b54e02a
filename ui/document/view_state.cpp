#include "ui/document/view_state.h"

#include <cmath>

namespace pagefit {

void ViewState::reset(std::shared_ptr<const PageAxis> axis)
{
    m_axis = std::move(axis);
    m_page.reset();
    m_row.reset();
    m_logAxis = m_logAxis && canUseLogAxis();
    m_range = fullRange();
    Q_EMIT zoomReset();
    Q_EMIT rangeChanged();
    Q_EMIT selectionChanged();
}

void ViewState::selectCell(std::size_t page, std::optional<std::size_t> row)
{
    if (!m_axis || page >= m_axis->size())
        return;
    const double key = m_axis->keyOf(page);
    if ((key < m_range.low || key > m_range.high) && key >= fullRange().low) {
        const double half = (toScale(m_range.high) - toScale(m_range.low)) / 2;
        setRange({fromScale(toScale(key) - half), fromScale(toScale(key) + half)});
    }
    if (m_page == page && m_row == row)
        return;
    m_page = page;
    m_row = row;
    Q_EMIT selectionChanged();
}

void ViewState::inspect(std::size_t page, std::optional<std::size_t> row)
{
    selectCell(page, row);
    Q_EMIT inspectionWanted();
}

void ViewState::selectRow(std::optional<std::size_t> row)
{
    if (std::exchange(m_row, row) != row)
        Q_EMIT selectionChanged();
}

void ViewState::stepPage(std::ptrdiff_t steps)
{
    if (!m_axis)
        return;
    const auto from = m_page ? static_cast<std::ptrdiff_t>(m_axis->positionOf(*m_page)) : -1;
    selectPage(m_axis->pageAt(std::clamp<std::ptrdiff_t>(from + steps, 0, std::ssize(*m_axis) - 1)));
}

Extent ViewState::fullRange() const
{
    if (!m_axis)
        return {0, 1};
    auto keys = m_axis->keys();
    if (m_logAxis)
        keys = keys.subspan(m_axis->firstFrom(std::numeric_limits<double>::min()));
    if (keys.size() == 1) {
        const double room = std::max(1.0, std::abs(keys[0]) / 10);
        return {keys[0] - room, keys[0] + room};
    }
    // Half a step at each end gives the outer pages whole cells in a map.
    const auto beyond = [this](double outer, double inner) {
        return fromScale(toScale(outer) + (toScale(outer) - toScale(inner)) / 2);
    };
    return {beyond(keys.front(), keys[1]), beyond(keys.back(), keys[keys.size() - 2])};
}

void ViewState::setRange(Extent range)
{
    const Extent full = fullRange();
    const double width = toScale(range.high) - toScale(range.low);
    const double fullWidth = toScale(full.high) - toScale(full.low);
    if (!(width < fullWidth))
        range = full;
    else if (width < fullWidth * 1e-9)
        return;
    else if (range.low < full.low)
        range = {full.low, fromScale(toScale(full.low) + width)};
    else if (range.high > full.high)
        range = {fromScale(toScale(full.high) - width), full.high};
    if (std::exchange(m_range, range) != range)
        Q_EMIT rangeChanged();
}

bool ViewState::canUseLogAxis() const
{
    return m_axis && m_axis->size() >= 2 &&
           m_axis->keys()[m_axis->size() - 2] >= std::numeric_limits<double>::min();
}

void ViewState::setLogAxis(bool on)
{
    if (on == m_logAxis || (on && m_axis && !canUseLogAxis()))
        return;
    const bool showedAll = m_range == fullRange();
    m_logAxis = on;
    const Extent full = fullRange();
    m_range = {std::max(m_range.low, full.low), std::min(m_range.high, full.high)};
    if (showedAll || m_range.low >= m_range.high)
        m_range = full;
    Q_EMIT rangeChanged();
}

void ViewState::setCover(PageCover cover)
{
    if (std::exchange(m_cover, cover) != cover)
        Q_EMIT coverChanged();
}

void ViewState::setTool(DragTool tool)
{
    if (std::exchange(m_tool, tool) != tool)
        Q_EMIT toolChanged();
}

double ViewState::toScale(double key) const
{
    return m_logAxis ? std::log(key) : key;
}

double ViewState::fromScale(double value) const
{
    return m_logAxis ? std::exp(value) : value;
}

} // namespace pagefit
