#pragma once

#include "compute/modal/model_options.h"
#include "compute/response/response.h"

namespace pagefit {

/// What a model is fitted to: each measured entry of a response, along the chosen lines.
struct Curves {
    struct Curve {
        std::size_t entry = 0; ///< within a line of the response
        std::vector<Complex> x;
        std::vector<double> weight; ///< 1 / the standard error, or 0 where the value is missing
    };

    std::vector<std::size_t> lines; ///< of the response, by frequency
    double top = 1;                 ///< the highest frequency in rad/s, and the unit of all others
    std::vector<double> omega;
    std::vector<Curve> curves;
    std::size_t values = 0; ///< that have a weight
    bool hasNoise = false;  ///< otherwise the weights are a guess
};

/// The share of a usual value that stands for a standard error that is not known.
inline constexpr double guessedShare = 0.01;

/// Throws InputError where there are too few.
[[nodiscard]] Curves curvesOf(const Response& response, std::optional<Band> band);

/// The mean of the values that are not NaN, from `reach` places before each to as many after it.
[[nodiscard]] std::vector<double> meanAround(std::span<const double> values, std::size_t reach);

/// The usual slope of the phase, as a delay in units of 1 / top.
[[nodiscard]] double usualDelay(const Curves& data);

} // namespace pagefit
