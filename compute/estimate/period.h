#pragma once

#include <optional>
#include <span>

namespace pagefit {

/// The least number of samples after which a signal repeats, to a correlation of 0.99, if it holds two
/// periods or more.
[[nodiscard]] std::optional<std::size_t> findPeriod(std::span<const double> samples);

} // namespace pagefit
