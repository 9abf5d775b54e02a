#pragma once

#include "compute/pages/channel.h"
#include "compute/pages/shape.h"

#include <cstdint>
#include <span>
#include <vector>

namespace pagefit {

/// Two outputs across the shaft. The rotor turns from x towards y.
struct Plane {
    std::size_t x = 0;
    std::size_t y = 0;

    bool operator==(const Plane&) const = default;
};

/// As typed, each "X:Y" by names or by numbers from 1. With none typed: the names that differ in x and y, and
/// else neighbours, if all have one. Throws InputError for an output that does not exist.
[[nodiscard]] std::vector<Plane> planesOf(std::span<const Channel> outputs,
                                          std::span<const std::string> typed = {});

enum class Whirl : std::uint8_t { None, Forward, Backward };

/// Which way the orbits of a shape run, for a pole in the upper half plane. None where they are nearly lines.
[[nodiscard]] Whirl whirlOf(std::span<const Complex> shape, std::span<const Plane> planes);

/// "forward", "backward" or nothing.
[[nodiscard]] std::string whirlName(Whirl whirl);

} // namespace pagefit
