#include "io/formats/uff/units.h"

#include <fmt/core.h>

#include <cmath>

namespace pagefit {
namespace {

/// `known` gives the size of each unit in SI, whose own unit comes first.
std::string unitOfFactor(double factor, std::initializer_list<std::pair<const char*, double>> known)
{
    for (const auto& [name, size] : known)
        if (std::abs(factor * size - 1) < 1e-4)
            return name;
    return factor > 0 ? fmt::format("({:g} {})", 1 / factor, known.begin()->first) : std::string();
}

} // namespace

UffUnits UffUnits::ofFactors(double lengthFactor, double forceFactor)
{
    return {
        unitOfFactor(lengthFactor,
                     {{"m", 1}, {"cm", 0.01}, {"mm", 1e-3}, {"µm", 1e-6}, {"ft", 0.3048}, {"in", 0.0254}}),
        unitOfFactor(forceFactor, {{"N", 1},
                                   {"kN", 1e3},
                                   {"cN", 0.01},
                                   {"mN", 1e-3},
                                   {"lbf", 4.4482216},
                                   {"kgf", 9.80665},
                                   {"pdl", 0.138255}})};
}

std::string UffUnits::unitOf(double dataType, bool rotation) const
{
    if (length.empty() || force.empty() || !(dataType >= 0 && dataType < 100))
        return {};
    std::string motion = rotation ? "rad" : length;
    switch (static_cast<int>(dataType)) {
    case 2:  // stress
    case 15: // pressure
        return force + "/" + length + "²";
    case 8:
        return motion;
    case 11:
        return motion + "/s";
    case 12:
        return motion + "/s²";
    case 9:  // of reaction
    case 13: // of excitation
        return rotation ? force + "·" + length : force;
    default:
        return {};
    }
}

} // namespace pagefit
