#pragma once

#include "compute/pages/fit.h"

#include <optional>

/// X(column, output), page by page, read as the frequency response from an input to an output.
namespace pagefit {

/// Standard errors to the edge of the 95% region, given the degrees of freedom. NaN where there is no
/// freedom. A complex entry lies in a disc of radius sqrt(v (0.05^(-1/v) - 1)), and a real one follows
/// Student's t.
[[nodiscard]] double confidenceFactor(double freedom, bool real);

/// The radius of the disc around each entry of Fit::x that holds the true value 95% of the time.
[[nodiscard]] Buffer<double> confidenceRadii(const Fit& fit);

/// 1 - relres^2: the share of an output that the inputs explain. A closed-loop fit can leave more than all
/// of it, which counts as 0.
[[nodiscard]] double coherence(const Fit& fit, std::size_t page, std::size_t output);

/// One entry of X on every page.
struct ResponseEntry {
    std::vector<Complex> value;
    std::vector<double> radius; ///< of the 95% disc
    /// In degrees, unwrapped over the excited pages, the first of which lies within ±180. Another page takes
    /// the turn of the last excited one, so that its noise adds no turns to the rest.
    std::vector<double> phase;
    std::vector<double> magnitude;
    std::optional<std::size_t> peak; ///< the excited page of greatest magnitude
    bool peakAtEdge = false; ///< it is the first or last excited page, so the response may rise beyond it

    /// Half the angle in degrees under which a page's disc is seen from the origin; 180 if it covers that.
    [[nodiscard]] double phaseRadius(std::size_t page) const;
};

/// `pageOrder` lists the pages by ascending frequency.
[[nodiscard]] ResponseEntry responseEntry(std::vector<Complex> values, std::vector<double> radii,
                                          std::span<const std::uint8_t> excited,
                                          std::span<const std::size_t> pageOrder);

[[nodiscard]] double toDecibels(double magnitude);
[[nodiscard]] double fromDecibels(double decibels);

} // namespace pagefit
