#include "compute/examples/noise.h"

#include <boost/random/normal_distribution.hpp>

#include <numbers>

namespace pagefit {

// Boost's ziggurat is several times as fast as the standard library's method, and the same on every system.
double Noise::normal()
{
    return boost::random::normal_distribution<double>()(*this);
}

Complex Noise::complexNormal()
{
    return Complex{normal(), normal()} * (std::numbers::sqrt2 / 2);
}

} // namespace pagefit
