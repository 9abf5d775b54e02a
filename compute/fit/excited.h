#pragma once

#include "compute/pages/fit.h"

namespace pagefit {

/// Which pages the test signal drove, from a plain fit's column norms and residuals. Lines that it did not
/// drive lie well below the others in level, and fit like chance; docs/method.md has the rule.
[[nodiscard]] std::vector<std::uint8_t> findExcitedPages(const Fit& fit);

[[nodiscard]] std::vector<std::uint8_t> pagesInBand(std::span<const double> axis, Band band);

} // namespace pagefit
