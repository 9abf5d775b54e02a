#include "compute/verify/accuracy/distance.h"

#include "compute/solve/check/no_answer.h"

#include <algorithm>
#include <cmath>

namespace pagefit {

double relativeDistance(std::span<const Complex> found, std::span<const Complex> right)
{
    double largest = 0;
    for (const auto values : {found, right}) {
        for (const Complex value : values) {
            if (!std::isfinite(value.real()) || !std::isfinite(value.imag()))
                return noValue;
            largest = std::max({largest, std::abs(value.real()), std::abs(value.imag())});
        }
    }
    if (largest == 0)
        return 0;
    // A power of two scales exactly, so even a difference in the last bit survives.
    const double scale = std::ldexp(1.0, std::ilogb(largest));
    double difference = 0;
    double size = 0;
    for (std::size_t entry = 0; entry < found.size(); ++entry) {
        difference += std::norm(found[entry] / scale - right[entry] / scale);
        size += std::norm(right[entry] / scale);
    }
    return std::sqrt(difference / size);
}

std::span<const Complex> answerOf(const Fit& fit, std::size_t page)
{
    return std::span(fit.x).subspan(fit.entry(page, 0, 0), fit.shape.columns * fit.shape.outputs);
}

} // namespace pagefit
