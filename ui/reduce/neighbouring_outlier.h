#pragma once

#include "compute/findings/marked_cells.h"
#include "ui/reduce/page_axis.h"

namespace pagefit {

/// The outlier on an excited page that follows `from` along the axis, or precedes it, going round at the end.
[[nodiscard]] std::optional<Cell> neighbouringOutlier(const Fit& fit, const PageAxis& axis,
                                                      std::optional<Cell> from, bool forwards,
                                                      bool straysOnly);

} // namespace pagefit
