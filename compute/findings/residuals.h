#pragma once

#include "compute/pages/fit.h"

#include <optional>

namespace pagefit {

enum class PageCover { Excited, All };

/// Over the pages with finite input, and over one output or all of them.
[[nodiscard]] ResidualStatistics residualStatistics(const Fit& fit, PageCover cover,
                                                    std::optional<std::size_t> output = {});

/// The outputs that the inputs explain no better than chance, on the median page and on all but a few others.
[[nodiscard]] std::vector<std::size_t> outputsFittedByChance(const Fit& fit);

/// What is said where that holds for all of them.
[[nodiscard]] Finding noRelation();

} // namespace pagefit
