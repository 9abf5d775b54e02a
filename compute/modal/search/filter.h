#pragma once

#include "compute/modal/fitting/ratio.h"

#include <optional>

/// Many broad poles lean on each other. While each has a zero, other sets of them fit as well, and so do
/// fewer with a delay. A filter has few zeros, and a model that has no more tells its poles.
namespace pagefit::modal {

/// Each entry costs a tenth of a second, and more than three channels by three are seldom one filter's.
inline constexpr Index mostFilterEntries = 9;

struct Filter {
    Ratio ratio; ///< for the flattened curves
    TermFit fit; ///< the same as terms
    /// For each term, the root mean square of how far its pole lies in the ratios that fit about as well.
    std::vector<double> doubts;
};

/// The stable ratio with few zeros that meets the curves, if the criterion prefers it to `rival`.
[[nodiscard]] std::optional<Filter> filterFor(const Curves& curves, const TermFit& rival, const Rules& rules);

} // namespace pagefit::modal
