#pragma once

#include "ui/reduce/page_axis.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <memory>

namespace pagefit {

/// The least and the greatest of some numbers. NaN is passed over.
struct Extent {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    [[nodiscard]] bool empty() const { return low > high; }
    void include(const Extent& other)
    {
        low = std::min(low, other.low);
        high = std::max(high, other.high);
    }
    void include(double value) { include({value, value}); }
    bool operator==(const Extent&) const = default;
};

/// One number for each page, kept so that the true extremes of any stretch of pages take a few steps to find.
class Trace {
public:
    enum class Part : std::uint8_t { Excited, Unexcited };
    /// Magnitudes become decibels only as they are read, since a plot reads few of them.
    enum class Scale : std::uint8_t { Plain, Decibels };

    /// `valueOfPage` is called from several threads. Without `excited`, all pages count as excited.
    Trace(std::shared_ptr<const PageAxis> axis, const std::function<double(std::size_t page)>& valueOfPage,
          std::span<const std::uint8_t> excited = {}, Scale scale = Scale::Plain);

    [[nodiscard]] const PageAxis& axis() const { return *m_axis; }
    [[nodiscard]] double at(std::size_t position) const { return shown(m_values[position]); }
    [[nodiscard]] double ofPage(std::size_t page) const { return at(m_axis->positionOf(page)); }
    [[nodiscard]] Part partAt(std::size_t position) const { return m_parts[position]; }

    /// Over the positions [first, end).
    [[nodiscard]] Extent extent(Part part, std::size_t first, std::size_t end) const;
    /// Over all finite values, or over those that a logarithmic axis can show, which is not for decibels.
    [[nodiscard]] Extent finiteExtent(Part part, bool positiveOnly = false) const;

private:
    struct Extremes {
        std::vector<std::vector<Extent>> levels; ///< from level 1; none for a part that has no page
        Extent finite;
        Extent positive;
    };

    [[nodiscard]] double shown(double value) const;
    [[nodiscard]] Extent shown(Extent extent) const;
    void findExtremes(Part part);

    std::shared_ptr<const PageAxis> m_axis;
    Scale m_scale;
    Buffer<double> m_values;
    Buffer<Part> m_parts;
    std::array<Extremes, 2> m_extremes;
};

} // namespace pagefit
