#pragma once

#include "ui/reduce/response_data.h"

namespace pagefit {

/// The order in which an overview lists the entries: by the channels of the shorter side, so that the points
/// of each reference lie together.
struct EntryOrder {
    std::size_t inputs = 1;
    std::size_t outputs = 1;

    [[nodiscard]] std::size_t input(std::size_t row) const
    {
        return inputs > outputs ? row % inputs : row / outputs;
    }
    [[nodiscard]] std::size_t output(std::size_t row) const
    {
        return inputs > outputs ? row / inputs : row % outputs;
    }
};

/// For each entry in that order, and each stretch between neighbouring `edges` of the axis, its greatest
/// usable magnitude as a share of its peak; negative where there is none. A stretch between two pages takes
/// the nearer.
[[nodiscard]] std::vector<float> entryMap(const ResponseData& data, std::span<const double> edges);

} // namespace pagefit
