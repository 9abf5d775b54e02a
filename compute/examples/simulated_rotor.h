#pragma once

#include "compute/estimate/recording.h"

#include <array>
#include <cstdint>

namespace pagefit {

/// A flexible rotor on two radial magnetic bearings under PD control, with unbalance and run-out. Its two
/// bending modes part with the speed, into a forward and a backward whirl each.
struct SimulatedRotor {
    double speed = 0; ///< in rpm
    std::uint64_t seed = 1;
    double unbalance = 1; ///< a factor on all its tones
    double drift = 0;     ///< the share by which the tones speed up in a run

    static constexpr double rate = 4096;
    static constexpr std::array<const char*, 4> axes{"Ax", "Ay", "Bx", "By"};

    /// A run for each axis, in which a multisine is added to its current for four periods of a second.
    /// Currents are the inputs, positions the outputs, and the multisines the references.
    [[nodiscard]] Recording record() const;
};

/// The first bending mode meets the speed between the last two.
inline constexpr std::array<double, 5> rotorExampleSpeeds{0, 4000, 8000, 12000, 15500};

} // namespace pagefit
