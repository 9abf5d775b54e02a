#pragma once

#include "compute/response/response.h"

namespace pagefit {

/// A stretch of one entry on which two responses differ by more than their bands allow.
struct Difference {
    std::size_t input = 0;
    std::size_t output = 0;
    Band band; ///< in hertz
    double worstHertz = 0;
    double radii = 0; ///< the distance there, in radii of the two 95% discs together
    double share = 0; ///< the same, over the first's magnitude
};

/// By entry, then by frequency. One line in twenty leaves its band by chance, so a stretch counts only where
/// chance would hardly give one like it in the whole response. Where the lines differ, the finer response is
/// interpolated. One without bands counts as exact. Throws InputError where neither has any, the sizes or
/// units differ, or they share no usable frequency.
[[nodiscard]] std::vector<Difference> differencesBetween(const Response& first, const Response& second);

} // namespace pagefit
