#include "compute/rotation/whirl.h"

#include "compute/base/errors.h"
#include "compute/base/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

namespace pagefit {
namespace {

Plane typedPlane(std::span<const Channel> outputs, std::string_view typed)
{
    const auto outputCalled = [&](std::string_view name) -> std::optional<std::size_t> {
        for (const bool byNumber : {false, true})
            for (std::size_t output = 0; output < outputs.size(); ++output)
                if (name == (byNumber ? std::to_string(output + 1) : outputs[output].name))
                    return output;
        return std::nullopt;
    };
    // A name may hold a colon itself.
    for (std::size_t colon = typed.find(':'); colon != std::string_view::npos;
         colon = typed.find(':', colon + 1))
        if (const auto x = outputCalled(typed.substr(0, colon)), y = outputCalled(typed.substr(colon + 1));
            x && y && x != y)
            return {*x, *y};
    throw InputError(
        fmt::format("The plane '{}' is not two outputs with a colon between them. The outputs are {}.", typed,
                    firstFew(outputs.size(), [&](std::size_t output) { return outputs[output].name; })),
        {{"Name other planes", {{"planes"}}}});
}

bool differInXAndY(std::string_view x, std::string_view y)
{
    const auto [inX, inY] = std::ranges::mismatch(x, y);
    return x.size() == y.size() && inX != x.end() && (*inX == 'x' || *inX == 'X') && *inY == *inX + 1 &&
           std::equal(inX + 1, x.end(), inY + 1);
}

} // namespace

std::vector<Plane> planesOf(std::span<const Channel> outputs, std::span<const std::string> typed)
{
    std::vector<Plane> planes;
    planes.reserve(outputs.size() / 2);
    for (const std::string& plane : typed)
        planes.push_back(typedPlane(outputs, plane));
    for (std::size_t x = 0; x < outputs.size() && typed.empty(); ++x)
        for (std::size_t y = 0; y < outputs.size(); ++y)
            if (differInXAndY(outputs[x].name, outputs[y].name))
                planes.push_back({x, y});
    if (planes.empty() && outputs.size() % 2 == 0)
        for (std::size_t x = 0; x < outputs.size(); x += 2)
            planes.push_back({x, x + 1});
    return planes;
}

Whirl whirlOf(std::span<const Complex> shape, std::span<const Plane> planes)
{
    // A circle gives 1. An ellipse gives this where it is a tenth as wide as long, as a line does whose two
    // sensors are 11° out of phase.
    constexpr double leastRoundness = 0.2;
    double area = 0;
    double size = 0;
    for (const auto [x, y] : planes) {
        area += 2 * (shape[x] * std::conj(shape[y])).imag();
        size += std::norm(shape[x]) + std::norm(shape[y]);
    }
    return !(std::abs(area) > leastRoundness * size) ? Whirl::None
           : area > 0                                ? Whirl::Forward
                                                     : Whirl::Backward;
}

std::string whirlName(Whirl whirl)
{
    return std::array{"", "forward", "backward"}.at(static_cast<std::size_t>(whirl));
}

} // namespace pagefit
