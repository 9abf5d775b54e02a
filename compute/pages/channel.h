#pragma once

#include <string>

namespace pagefit {

/// A measured quantity. Both strings are the user's text, in UTF-8, and may be empty.
struct Channel {
    std::string name;
    std::string unit;
    int node = 0; ///< with `direction`, a place on the structure as UFF numbers it; 0 where none is known
    int direction = 0;

    bool operator==(const Channel&) const = default;
};

/// "µm/A", "(m/s²)/N", or nothing where both are the same or one is unknown.
[[nodiscard]] std::string responseUnit(const Channel& input, const Channel& output);

} // namespace pagefit
