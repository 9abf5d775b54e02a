#pragma once

#include "compute/pages/fit_options.h"

namespace pagefit {

/// A pair of poles, or a real one: that has a damping of 1, or of -1 if it is unstable.
struct PoleGuess {
    double frequency = 0; ///< |pole| / 2π
    double damping = 0.01;

    bool operator==(const PoleGuess&) const = default;
};

struct ModelOptions {
    std::size_t maxOrder = 40; ///< for the automatic choice. A pair of poles counts 2
    bool stable = false;       ///< allow no pole in the right half plane
    bool delay = false;        ///< fit a delay too
    std::optional<Band> band;  ///< in hertz: fit only the usable lines within it
    /// Where set, the fit starts from these and moves them, but adds and deletes none.
    std::optional<std::vector<PoleGuess>> poles;

    bool operator==(const ModelOptions&) const = default;
};

inline constexpr std::size_t greatestModelOrder = 400;

} // namespace pagefit
