#include "ui/reduce/response_view.h"

#include "compute/base/parallel.h"

#include <array>
#include <cmath>

namespace pagefit {
namespace {

ResponseEntry entryOf(const ResponseData& data, std::size_t column, std::size_t output)
{
    const std::vector<std::size_t>& order = data.axis->pagesFromLeft();
    std::vector<Complex> values(order.size());
    std::vector<double> radii(order.size());
    for (const std::size_t page : order) {
        values[page] = data.value(page, column, output);
        radii[page] = data.radius(page, column, output);
    }
    return responseEntry(std::move(values), std::move(radii), data.excited(), order);
}

} // namespace

ResponseView::ResponseView(const ResponseData& data, std::size_t column, std::size_t output, Detail detail)
    : m_excited(data.excited()), m_axis(data.axis), m_detail(detail), m_entry(entryOf(data, column, output))
{
}

bool ResponseView::covers(std::size_t page) const
{
    return m_detail.cover != PageCover::Excited || m_excited[page] != 0;
}

template <class Edge>
ResponseView::Banded ResponseView::banded(Edge edge, Trace::Scale scale) const
{
    const auto traceAt = [&](double side) {
        const bool everyPage = side == 0 && !m_detail.onlyCovered;
        return std::make_shared<const Trace>(
            m_axis,
            [&](std::size_t page) { return everyPage || covers(page) ? edge(page, side) : std::nan(""); },
            m_excited, scale);
    };
    constexpr std::array sides{0.0, 1.0, -1.0};
    std::array<std::shared_ptr<const Trace>, sides.size()> traces;
    parallelFor(m_detail.bands ? sides.size() : 1, 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index)
            traces[index] = traceAt(sides[index]);
    });
    return {traces[0], traces[1], traces[2]};
}

ResponseView::Banded ResponseView::magnitude(bool decibels) const
{
    const auto edge = [&](std::size_t page, double side) {
        return std::max(m_entry.magnitude[page] + (side == 0 ? 0 : side * m_entry.radius[page]), 0.0);
    };
    return banded(edge, decibels ? Trace::Scale::Decibels : Trace::Scale::Plain);
}

ResponseView::Banded ResponseView::phase(bool wrapped) const
{
    std::vector<double> radii(m_detail.bands ? m_axis->size() : 0);
    parallelFor(radii.size(), 8192, [&](std::size_t begin, std::size_t end) {
        for (std::size_t page = begin; page < end; ++page)
            radii[page] = m_entry.phaseRadius(page);
    });
    const auto edge = [&](std::size_t page, double side) {
        return (wrapped ? std::remainder(m_entry.phase[page], 360) : m_entry.phase[page]) +
               (side == 0 ? 0 : side * radii[page]);
    };
    return banded(edge, Trace::Scale::Plain);
}

void ResponseView::matchTurns(const ResponseView& other)
{
    std::vector<double> gaps;
    const std::vector<std::size_t> pages = curvePages();
    // The first pages decide, since noise further on may add turns to either.
    for (std::size_t i = 0; i < pages.size() && gaps.size() < 51; ++i) {
        const double key = m_axis->keyOf(pages[i]);
        const std::size_t theirs = other.axis().pageAt(other.axis().nearestPosition(key));
        const double gap = other.m_entry.phase[theirs] - m_entry.phase[pages[i]];
        if (other.covers(theirs) && key >= other.axis().keys().front() && std::isfinite(gap))
            gaps.push_back(gap);
    }
    if (gaps.empty())
        return;
    std::ranges::sort(gaps);
    const double turns = std::round(gaps[gaps.size() / 2] / 360);
    for (double& phase : m_entry.phase)
        phase += 360 * turns;
}

void ResponseView::followTurns(const ResponseView& other)
{
    const PageAxis& theirs = other.axis();
    double turns = 0;
    for (std::size_t position = 0; position < m_axis->size(); ++position) {
        const double key = m_axis->keys()[position];
        const std::size_t nearest = theirs.pageAt(theirs.nearestPosition(key));
        double& phase = m_entry.phase[m_axis->pageAt(position)];
        const double gap = other.m_entry.phase[nearest] - phase;
        if (other.covers(nearest) && theirs.keys().front() <= key && key <= theirs.keys().back() &&
            std::isfinite(gap))
            turns = std::round(gap / 360);
        phase += 360 * turns;
    }
}

std::vector<std::size_t> ResponseView::curvePages() const
{
    std::vector<std::size_t> pages = m_axis->pagesFromLeft();
    std::erase_if(pages, [&](std::size_t page) {
        return !covers(page) || !std::isfinite(m_entry.value[page].real() + m_entry.value[page].imag());
    });
    return pages;
}

PlaneCurve ResponseView::curve() const
{
    std::vector<Complex> points;
    for (const std::size_t page : curvePages())
        points.push_back(m_entry.value[page]);
    return PlaneCurve(std::move(points));
}

} // namespace pagefit
