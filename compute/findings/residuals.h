#pragma once

#include "compute/pages/fit.h"

#include <optional>

namespace pagefit {

enum class PageCover { Excited, All };

/// Over the pages with finite input, and over one output or all of them.
[[nodiscard]] ResidualStatistics residualStatistics(const Fit& fit, PageCover cover,
                                                    std::optional<std::size_t> output = {});

/// The outputs that the inputs explain no better than chance, on the median page and on all but a few others.
/// In a recording a few lines may hold all of a response, so they count by their power too.
[[nodiscard]] std::vector<std::size_t> outputsFittedByChance(const Labels& labels, const Fit& fit);

/// For each output, the 95% bands beside X, over all excited pages. Each entry counts by what it adds to the
/// output, so units drop out. NaN where there are no bands.
[[nodiscard]] std::vector<double> pooledBands(const Labels& labels, const Fit& fit);

/// What is said where that holds for all of them.
[[nodiscard]] Finding noRelation();

} // namespace pagefit
