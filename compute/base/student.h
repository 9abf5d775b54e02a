#pragma once

namespace pagefit {

/// The value that Student's t exceeds with the probability `tail`.
[[nodiscard]] double studentLimit(double freedom, double tail);

} // namespace pagefit
