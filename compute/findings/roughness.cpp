#include "compute/findings/roughness.h"

#include "compute/base/order_statistics.h"

namespace pagefit {

Roughness::Roughness(std::span<const double> axis, const Fit& fit, std::span<const std::size_t> pages,
                     std::size_t entry)
    : m_axis(axis), m_fit(fit), m_pages(pages), m_entry(entry)
{
    std::vector<double> slopes;
    for (const std::size_t place : spreadIndices(pages.size() - 1, 128)) {
        const Complex turn = fit.x[fit.entry(pages[place + 1], 0, 0) + entry] *
                             std::conj(fit.x[fit.entry(pages[place], 0, 0) + entry]);
        if (const double slope = std::arg(turn) / (axis[pages[place + 1]] - axis[pages[place]]);
            std::isfinite(slope))
            slopes.push_back(slope);
    }
    m_slope = slopes.empty() ? 0 : medianOf(std::move(slopes));
}

LineDifference Roughness::at(std::size_t first, std::size_t order) const
{
    const auto pages = m_pages.subspan(first, order + 1);
    const double width = m_axis[pages.back()] - m_axis[pages.front()];
    Complex sum;
    double taps = 0;
    double expected = 0;
    for (const std::size_t page : pages) {
        double product = 1;
        for (const std::size_t other : pages)
            product *= other == page ? 1 : (m_axis[page] - m_axis[other]) / width;
        const std::size_t index = m_fit.entry(page, 0, 0) + m_entry;
        sum += m_fit.x[index] * std::polar(1.0, -m_slope * (m_axis[page] - m_axis[pages.front()])) / product;
        taps += 1 / (product * product);
        expected += m_fit.standardError[index] * m_fit.standardError[index] / (product * product);
    }
    return {std::norm(sum) / taps, expected / taps};
}

} // namespace pagefit
