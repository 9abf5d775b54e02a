#pragma once

#include "compute/pages/fit.h"

#include <optional>

namespace pagefit {

enum class PageCover { Excited, All };

/// Over the pages with finite input, and over one output or all of them.
[[nodiscard]] ResidualStatistics residualStatistics(const Fit& fit, PageCover cover,
                                                    std::optional<std::size_t> output = {});

/// Excited pages whose relres is over three times the median of the 25 excited pages on each side, as from
/// mains hum. In page order.
[[nodiscard]] std::vector<std::size_t> noisyPages(const Fit& fit);

} // namespace pagefit
