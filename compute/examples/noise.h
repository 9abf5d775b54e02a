#pragma once

#include "compute/pages/shape.h"

#include <cstdint>

namespace pagefit {

/// Seeded random numbers. Each (seed, stream) is its own sequence and costs nothing to start, so a page can
/// have one to itself and come out the same on any thread.
class Noise {
public:
    Noise(std::uint64_t seed, std::uint64_t stream) : m_state(mix(mix(seed) + stream)) {}

    /// In [0, 1).
    [[nodiscard]] double uniform() { return static_cast<double>((*this)() >> 11U) * 0x1p-53; }
    /// Of unit variance.
    [[nodiscard]] double normal();
    /// With a mean square modulus of 1.
    [[nodiscard]] Complex complexNormal();

    // A uniform random bit generator, by the SplitMix64 recurrence.
    using result_type = std::uint64_t;
    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return UINT64_MAX; }
    result_type operator()() { return mix(m_state += 0x9e3779b97f4a7c15U); }

private:
    static constexpr std::uint64_t mix(std::uint64_t bits)
    {
        bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
        bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
        return bits ^ (bits >> 31U);
    }

    std::uint64_t m_state;
};

} // namespace pagefit
