#include <algorithm>
#include <cmath>

/// The linker puts this behind std::abs of a complex number, also inside Eigen. The C library's own is free
/// in its last bit, so pages on the careful path would differ between systems.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" double __wrap_cabs(__complex__ double value)
{
    const double re = std::abs(__real__ value);
    const double im = std::abs(__imag__ value);
    if (re == 0 || im == 0 || !std::isfinite(re) || !std::isfinite(im))
        return std::isinf(re) || std::isinf(im) ? HUGE_VAL : re + im;
    const double ratio = std::min(re, im) / std::max(re, im);
    return std::max(re, im) * std::sqrt(std::fma(ratio, ratio, 1.0));
}
