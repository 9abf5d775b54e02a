#pragma once

#include "ui/reduce/trace.h"

namespace pagefit {

/// The least and the greatest finite value of any stretch of a long time series, in a few steps.
class Envelope {
public:
    /// Borrows the samples.
    explicit Envelope(std::span<const double> samples);

    [[nodiscard]] std::span<const double> samples() const { return m_samples; }
    /// Over the samples [first, end).
    [[nodiscard]] Extent extent(std::size_t first, std::size_t end) const;
    [[nodiscard]] Extent whole() const { return extent(0, m_samples.size()); }

    /// Cuts [first, end) into `count` nearly equal parts, which leave no sample out.
    [[nodiscard]] std::vector<Extent> parts(std::size_t first, std::size_t end, std::size_t count) const;

private:
    std::span<const double> m_samples;
    std::vector<std::vector<Extent>> m_levels; ///< the first is of whole blocks of samples
};

} // namespace pagefit
