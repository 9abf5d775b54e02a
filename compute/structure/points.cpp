#include "compute/structure/points.h"

#include "compute/base/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <set>

namespace pagefit {
namespace {

constexpr std::array<std::string_view, 6> directionNames{"X", "Y", "Z", "RX", "RY", "RZ"};

void addPointsNamed(const std::string& name, std::vector<Point>& points)
{
    const char* const end = name.data() + name.size();
    int first = -1;
    const char* at = std::from_chars(name.data(), end, first).ptr;
    int last = first;
    if (end - at > 1 && *at == '-' && std::isdigit(static_cast<unsigned char>(at[1])) != 0)
        at = std::from_chars(at + 1, end, last).ptr;
    const int sign = at != end && *at == '-' ? -1 : 1;
    std::string axis = at == end ? "Z" : std::string(at + (*at == '-' || *at == '+' ? 1 : 0), end);
    std::ranges::transform(axis, axis.begin(), [](unsigned char letter) { return std::toupper(letter); });
    const auto* found = std::ranges::find(directionNames, axis);
    if (first < 0 || last < first || found == directionNames.end())
        throw InputError(
            fmt::format("'{}' is no point. Write a node and a direction, as in 12+Z, 3-X or 1-25+Z.", name));
    if (points.size() + static_cast<std::size_t>(last - first) >= maxPoints)
        throw InputError(fmt::format("'{}' makes more than {} points.", name, maxPoints));
    for (int step = 0; step <= last - first; ++step)
        points.push_back({first + step, first + step == 0
                                            ? 0
                                            : sign * static_cast<int>(found - directionNames.begin() + 1)});
}

} // namespace

std::string pointName(Point point)
{
    if (point.direction == 0 || std::abs(point.direction) > 6)
        return std::to_string(point.node);
    return fmt::format("{}{}{}", point.node, point.direction < 0 ? '-' : '+',
                       directionNames.at(point.axis()));
}

std::vector<Point> pointsNamed(std::span<const std::string> names)
{
    std::vector<Point> points;
    for (const std::string& name : names)
        addPointsNamed(name, points);
    return points;
}

bool hasPoints(std::span<const Channel> channels)
{
    std::set<Point> seen;
    return std::ranges::all_of(channels, [&](const Channel& channel) {
        return channel.node != 0 && seen.insert(pointOf(channel).withoutSign()).second;
    });
}

} // namespace pagefit
