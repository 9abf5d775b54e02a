#pragma once

#include <algorithm>
#include <cmath>
#include <complex>

namespace pagefit {

/// std::abs with the same bits on every system: the C library's hypot is free in its last one.
[[nodiscard]] inline double modulus(std::complex<double> value)
{
    const double larger = std::max(std::abs(value.real()), std::abs(value.imag()));
    const double smaller = std::min(std::abs(value.real()), std::abs(value.imag()));
    if (!(smaller > 0) || !std::isfinite(value.real()) || !std::isfinite(value.imag()))
        return std::abs(value.real()) + std::abs(value.imag());
    const double ratio = smaller / larger;
    return larger * std::sqrt(std::fma(ratio, ratio, 1.0));
}

} // namespace pagefit
