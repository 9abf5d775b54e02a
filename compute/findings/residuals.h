#pragma once

#include "compute/pages/fit.h"

#include <optional>

namespace pagefit {

enum class PageCover { Excited, All };

/// Over the pages with finite input, and over one output or all of them.
[[nodiscard]] ResidualStatistics residualStatistics(const Fit& fit, PageCover cover,
                                                    std::optional<std::size_t> output = {});

} // namespace pagefit
