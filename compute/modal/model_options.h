#pragma once

#include "compute/pages/fit_options.h"

#include <string>

namespace pagefit {

/// A pair of poles, or a real one: that has a damping of 1, or of -1 if it is unstable.
struct PoleGuess {
    double frequency = 0; ///< |pole| / 2π
    double damping = 0.01;

    bool operator==(const PoleGuess&) const = default;
};

/// 200 modes, and room for the poles that stand for what lies beyond them.
inline constexpr std::size_t greatestModelOrder = 512;
/// Three references on over a thousand points. With 200 modes, the fit then takes a few minutes.
inline constexpr std::size_t greatestModelEntries = 4096;
/// Lines times entries. The response, the fit and the model take about 100 bytes for each, so over 6 GB.
inline constexpr std::size_t greatestModelValues = 64'000'000;

struct ModelOptions {
    std::size_t maxOrder = greatestModelOrder; ///< for the automatic choice. A pair of poles counts 2
    bool stable = false;                       ///< allow no pole in the right half plane
    bool delay = false;                        ///< fit a delay too
    bool conjugate = false;   ///< the response has the opposite sign of the phase: a delay raises it
    std::optional<Band> band; ///< in hertz: fit only the usable lines within it
    /// Where set, the fit starts from these and moves them, but adds and deletes none.
    std::optional<std::vector<PoleGuess>> poles;
    std::vector<std::string> planes = {}; ///< of a rotor, for its whirl: pairs of outputs as "X:Y"

    bool operator==(const ModelOptions&) const = default;
};

} // namespace pagefit
