#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace pagefit {

/// A node of a pyramid sums up this many nodes of the level below. Level 0 is the data.
inline constexpr std::size_t pyramidFanOut = 8;

/// The given level and those above it. A node takes another in with include().
template <class Node>
[[nodiscard]] std::vector<std::vector<Node>> pyramidOver(std::vector<Node> level)
{
    std::vector<std::vector<Node>> levels;
    while (!level.empty()) {
        std::vector<Node> above(level.size() / pyramidFanOut);
        for (std::size_t index = 0; index < above.size() * pyramidFanOut; ++index)
            above[index / pyramidFanOut].include(level[index]);
        levels.push_back(std::exchange(level, std::move(above)));
    }
    return levels;
}

/// Calls visit(level, index) for a few nodes that tile [first, end) exactly: at most 14 on each level.
/// A level holds the whole nodes only, so its size is that of the level below divided by the fan-out.
template <class Visit>
void visitPyramid(std::size_t first, std::size_t end, Visit visit)
{
    for (std::size_t level = 0; first < end; ++level) {
        while (first < end && first % pyramidFanOut != 0)
            visit(level, first++);
        while (first < end && end % pyramidFanOut != 0)
            visit(level, --end);
        first /= pyramidFanOut;
        end /= pyramidFanOut;
    }
}

} // namespace pagefit
