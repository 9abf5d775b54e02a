#pragma once

#include "compute/pages/fit.h"

namespace pagefit {

/// Needs the fit's marks and suspects.
[[nodiscard]] MarkedCells markedCells(const Fit& fit, std::size_t limit = 1000);

[[nodiscard]] bool isSuspectRow(const Fit& fit, std::size_t row);

/// Visits the index of each mark from `first` to before `end`. Marks are rare, and the library leaps to them.
template <class Visit>
void forEachMark(std::span<const std::uint8_t> outlier, std::size_t first, std::size_t end, Visit visit)
{
    const std::string_view marks(reinterpret_cast<const char*>(outlier.data()), end);
    for (auto cell = marks.find(1, first); cell != std::string_view::npos; cell = marks.find(1, cell + 1))
        visit(cell);
}

} // namespace pagefit
