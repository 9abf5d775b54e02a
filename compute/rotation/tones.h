#pragma once

#include "compute/estimate/method.h"

/// The unbalance and the run-out of a rotor: sines at multiples of its speed. docs/rotor.md has the method.
namespace pagefit {

struct WithoutTones {
    Recording recording;
    Rotation rotation;
};

/// Nothing where the recording shows no rotor. Without references, only one whose speed is stated is sought,
/// since nothing else tells a tone from the test signal.
[[nodiscard]] std::optional<WithoutTones> removeTones(Study& study);

/// What was done, and the way back. `axis` holds the frequency of each page.
[[nodiscard]] Finding rotationNote(const Rotation& rotation, std::optional<double> statedSpeed,
                                   std::span<const double> axis);

} // namespace pagefit
