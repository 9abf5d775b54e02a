#pragma once

#include "compute/pages/shape.h"

#include <cmath>
#include <span>

namespace pagefit {

/// The modal assurance criterion |aᴴb|² / (aᴴa bᴴb) of two shapes of one length: 1 where they differ only by
/// a factor. It covers the points at which both are finite, and is 0 where either is nothing there.
[[nodiscard]] inline double mac(std::span<const Complex> first, std::span<const Complex> second)
{
    Complex product;
    double firstSize = 0;
    double secondSize = 0;
    for (std::size_t point = 0; point < first.size(); ++point) {
        if (!std::isfinite(std::norm(first[point]) + std::norm(second[point])))
            continue;
        product += std::conj(first[point]) * second[point];
        firstSize += std::norm(first[point]);
        secondSize += std::norm(second[point]);
    }
    return firstSize > 0 && secondSize > 0 ? std::norm(product / std::sqrt(firstSize) / std::sqrt(secondSize))
                                           : 0;
}

} // namespace pagefit
