#pragma once

#include "io/analysis/analysis.h"

namespace pagefit {

/// Runs of consecutive indices (from 0, in rising order) as the user counts them.
template <class Indices>
[[nodiscard]] std::vector<NumberRange> numberRanges(const Indices& indices)
{
    std::vector<NumberRange> ranges;
    for (const std::size_t index : indices) {
        if (!ranges.empty() && ranges.back().last == index)
            ++ranges.back().last;
        else
            ranges.push_back({index + 1, index + 1});
    }
    return ranges;
}

/// "1, 5-7"
[[nodiscard]] std::string rangesText(const std::vector<NumberRange>& ranges, std::string_view between = ", ",
                                     char through = '-');

} // namespace pagefit
