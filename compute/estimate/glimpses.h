#pragma once

#include "compute/estimate/recording.h"

namespace pagefit {

/// Parts of some series that lie on a card, fetched at once for a reader that is likely to need no more.
class Glimpses {
public:
    static constexpr std::size_t blockLength = 128;

    /// Those of one series.
    struct Blocks {
        const std::int32_t* places = nullptr; ///< for each block of the series, its place in `samples`, or -1
        const double* samples = nullptr;

        /// Null where it was not fetched.
        [[nodiscard]] const double* find(std::size_t index) const
        {
            const std::int32_t place = places[index / blockLength];
            return place < 0 ? nullptr : samples + place * blockLength + index % blockLength;
        }
    };

    Glimpses() = default;
    /// The series are of one length, and the parts of their first run.
    Glimpses(std::span<const SampleArray* const> series, std::span<const Excerpt> parts);

    [[nodiscard]] Blocks of(std::size_t series) const
    {
        return {m_places.data(), &m_samples[series * m_blocks * blockLength]};
    }

private:
    std::vector<std::int32_t> m_places;
    std::size_t m_blocks = 0; ///< that were fetched of each
    Buffer<double> m_samples;
};

} // namespace pagefit
