#pragma once

#include "compute/pages/channel.h"

#include <cstdlib>
#include <span>
#include <vector>

namespace pagefit {

/// A node of a structure, and a direction as UFF counts: 1 to 3 along X, Y and Z, 4 to 6 about them, and
/// negative for the other way. Either is 0 where it is not known.
struct Point {
    int node = 0;
    int direction = 0;

    [[nodiscard]] Point withoutSign() const { return {node, std::abs(direction)}; }
    [[nodiscard]] double sign() const { return direction < 0 ? -1 : 1; }
    /// From 0 to 5. A direction that is not known counts as Z.
    [[nodiscard]] std::size_t axis() const
    {
        return direction == 0 || std::abs(direction) > 6 ? 2 : std::abs(direction) - 1;
    }

    auto operator<=>(const Point&) const = default; // NOLINT(modernize-use-nullptr): a fault of clang-tidy 14
};

[[nodiscard]] inline Point pointOf(const Channel& channel)
{
    return {channel.node, channel.direction};
}

inline void setPoint(Channel& channel, Point point)
{
    channel.node = point.node;
    channel.direction = point.direction;
}

/// Far more than any test measures, so that a slip in a range cannot fill the memory.
inline constexpr std::size_t maxPoints = 100'000;

/// "12+Z", or "12" without a direction.
[[nodiscard]] std::string pointName(Point point);

/// For names such as "12-X", "12", which is along +Z, and "1-25+Y". A "0" is a point that is not known.
/// Throws InputError.
[[nodiscard]] std::vector<Point> pointsNamed(std::span<const std::string> names);

/// Whether each channel has a point of its own. Some programs write one number for all.
[[nodiscard]] bool hasPoints(std::span<const Channel> channels);

} // namespace pagefit
