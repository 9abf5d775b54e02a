#pragma once

#include "compute/response/loop.h"

/// The figures of one entry of S.
namespace pagefit {

struct LoopPoint {
    double hertz = 0;
    Complex value;
    double error = 0;
};

/// The usable, finite lines of an entry, by frequency. Without bands, its roughness gives the errors.
[[nodiscard]] std::vector<LoopPoint> pointsOf(const Response& response, std::size_t input,
                                              std::size_t output);

/// The greatest of many noisy values is too great, and noise makes crossings of its own. So this takes the
/// widest parabola through a point's neighbours that agrees with all narrower ones.
[[nodiscard]] LoopPoint steadied(std::span<const LoopPoint> points, std::size_t place, double sharedLines);
[[nodiscard]] std::vector<LoopPoint> steadied(std::span<const LoopPoint> points, double sharedLines);

/// The place of the greatest value. A line that is mostly noise does not win by luck.
[[nodiscard]] std::size_t peakOf(std::span<const LoopPoint> points);

/// The medians of the real and the imaginary parts of the highest tenth of the lines.
[[nodiscard]] Complex valueAtTop(std::span<const LoopPoint> points);
/// Within a factor of 2 and a quarter turn, which a loop with any margin is beyond its crossover.
[[nodiscard]] bool isNearOne(Complex sensitivity);

/// `points` are steadied, and not empty.
[[nodiscard]] LoopAxis axisOf(std::span<const LoopPoint> points);

} // namespace pagefit
