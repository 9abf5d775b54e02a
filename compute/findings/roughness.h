#pragma once

#include "compute/pages/fit.h"

namespace pagefit {

/// A high difference along the lines leaves nothing of a smooth curve, and keeps the variance of its errors.
struct LineDifference {
    double square = 0;
    double expected = 0; ///< from the standard errors
};

/// One entry of X along some pages, which may be unevenly spaced.
class Roughness {
public:
    /// All arguments are borrowed. `pages` are in order along the axis; `entry` counts within a page.
    Roughness(std::span<const double> axis, const Fit& fit, std::span<const std::size_t> pages,
              std::size_t entry);

    /// Over the places from `first` to `first + order`.
    [[nodiscard]] LineDifference at(std::size_t first, std::size_t order) const;

private:
    std::span<const double> m_axis;
    const Fit& m_fit;
    std::span<const std::size_t> m_pages;
    std::size_t m_entry;
    double m_slope = 0; ///< of the phase along the axis, as from a delay, which is taken out first
};

} // namespace pagefit
