#pragma once

#include "compute/pages/fit.h"

namespace pagefit {

/// The pages in the band of a plain fit's options or, without one, those that the test signal drove, by the
/// rule of docs/method.md. Throws InputError for a band that holds no page.
[[nodiscard]] std::vector<std::uint8_t> excitedPages(const Batch& batch, const Fit& plain);

} // namespace pagefit
