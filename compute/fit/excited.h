#pragma once

#include "compute/pages/fit.h"

namespace pagefit {

/// What is known of the drive's spectrum.
enum class DriveKind : std::uint8_t {
    Unknown,
    Comb,      ///< whole periods: some lines are driven, and the others hold noise and distortion
    Broadband, ///< a weak line that fits well is driven too
    Tapered,   ///< the same, unless the window leaks that much into it
};

/// The pages that the test signal drove, by the rule of docs/method.md.
[[nodiscard]] std::vector<std::uint8_t> drivenPages(const Fit& fit, DriveKind kind);

/// The options' band takes the place of the flags, and their ignored stretches clear them. Throws InputError
/// for a band that holds no page.
void applyBands(const Labels& labels, const FitOptions& options, std::vector<std::uint8_t>& excited);

/// Both of these, with what the batch's method knows.
[[nodiscard]] std::vector<std::uint8_t> excitedPages(const Batch& batch, const Fit& plain);

} // namespace pagefit
