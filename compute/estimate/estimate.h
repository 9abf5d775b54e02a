#pragma once

#include "compute/estimate/method.h"

#include <limits>

namespace pagefit {

/// In the order in which "auto" tries them.
[[nodiscard]] std::span<const Method* const> methodTable();

/// Makes pages from a recording, by the method that the settings name, with the faults that its samples show.
/// The thread count changes no bit. Throws InputError where the method or the settings do not suit it.
[[nodiscard]] Estimate estimate(const Recording& recording, const SpectrumSettings& settings,
                                const Progress& progress = {},
                                std::size_t memory = std::numeric_limits<std::size_t>::max());

} // namespace pagefit
