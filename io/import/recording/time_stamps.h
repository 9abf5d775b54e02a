#pragma once

#include <cstddef>
#include <span>

namespace pagefit {

enum class Sampling {
    Even,     ///< as far as the stamps' printed digits show, and they would show a lost sample
    Coarse,   ///< even within the stamps' rounding, which is so coarse that it could hide lost samples
    Jittered, ///< off the line by more than the rounding, but no sample is lost
    Uneven,
};

struct StampFit {
    Sampling sampling = Sampling::Uneven;
    double step = 0;         ///< the roundest that fits the stamps; where they are uneven, their median step
    std::size_t odd = 0;     ///< where they are uneven, the stamp that ends the step furthest from that
    bool mostlyEven = false; ///< whether uneven stamps have only a few gaps or jumps
    double tolerance = 0;    ///< of the step, as a share of it
};

/// Judges two or more time stamps against the best straight line through them.
[[nodiscard]] StampFit fitTimeStamps(std::span<const double> stamps);

} // namespace pagefit
