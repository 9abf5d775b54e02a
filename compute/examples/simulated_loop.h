#pragma once

#include "compute/estimate/recording.h"

#include <cstdint>

namespace pagefit {

/// A magnetic bearing that is unstable by itself, held by a PD controller. White noise is added to the
/// control current as the test signal, and an unmeasured force shakes the rotor. The controller answers that
/// force, which is what biases a plain fit of displacement on current.
struct SimulatedLoop {
    std::size_t axes = 2;
    std::size_t samples = 249'856;
    std::uint64_t seed = 1;

    static constexpr double rate = 4096;

    /// Currents in A as inputs, displacements in µm as outputs, and the test signals as references.
    [[nodiscard]] Recording record() const;

    /// The true X at each frequency, laid out as Fit::x.
    [[nodiscard]] std::vector<Complex> trueResponse(std::span<const double> frequencies) const;
};

} // namespace pagefit
