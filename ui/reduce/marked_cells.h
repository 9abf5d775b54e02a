#pragma once

#include "compute/findings/residuals.h"
#include "ui/reduce/page_axis.h"

namespace pagefit {

/// One row of one page.
struct Cell {
    std::size_t page = 0;
    std::size_t row = 0;

    bool operator==(const Cell&) const = default;
};

/// The outliers on excited pages. A *stray* one lies outside the suspect experiments, like a single spike.
struct MarkedCells {
    std::size_t count = 0;
    std::size_t strays = 0;
    /// Highest score first: up to `limit` strays, and as many of the others, which would crowd them out.
    std::vector<Cell> worst;
};

[[nodiscard]] MarkedCells markedCells(const Fit& fit, std::size_t limit = 1000);

[[nodiscard]] bool isSuspectRow(const Fit& fit, std::size_t row);

/// The outlier on an excited page that follows `from` along the axis, or precedes it, going round at the end.
[[nodiscard]] std::optional<Cell> neighbouringOutlier(const Fit& fit, const PageAxis& axis,
                                                      std::optional<Cell> from, bool forwards,
                                                      bool straysOnly);

} // namespace pagefit
