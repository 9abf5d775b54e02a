#pragma once

#include <span>
#include <vector>

namespace pagefit {

/// For each row a column of its own, so that the sum of their costs is least. The costs are finite and lie
/// row by row, and there are at least as many columns as rows.
[[nodiscard]] std::vector<std::size_t> cheapestAssignment(std::span<const double> costs, std::size_t rows);

} // namespace pagefit
