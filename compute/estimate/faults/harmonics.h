#pragma once

#include "compute/estimate/transform.h"

namespace pagefit {

/// Distortion under a test signal that does not repeat: squares and cubes of an output and of an input
/// explain what the inputs leave of the spectra.
class HarmonicsTest {
public:
    /// Transforms the powers of some rows, for which the spectra need not be ready. `card` is the one that
    /// makes the spectra, if any does.
    HarmonicsTest(const Study& study, const Cut& cut, const SamplesOnCard* card);

    /// The most that it takes beside the spectra.
    [[nodiscard]] static Effort effort(const Study& study, const Cut& cut);

    void judge(const Batch& spectra, std::vector<Finding>& findings) const;

private:
    void transformPowers(const Cut& cut);
    void raiseOnHost(std::span<const double* const> parts, std::span<const double> window);
    void raiseOnCard(std::span<const double* const> parts, std::span<const double> window);
    [[nodiscard]] double shareOfHarmonics(const Batch& spectra, std::size_t index) const;

    const Recording& m_recording;
    const SamplesOnCard* m_card;
    std::vector<std::size_t> m_rows;
    std::vector<std::size_t> m_outputs;
    std::size_t m_stride = 0;
    /// The lines of the square and of the cube of each row, for each of those outputs and then the first
    /// input. They lie on the card, if there is one.
    std::shared_ptr<Complex> m_powers;
    std::vector<double> m_variances; ///< of those rows
};

} // namespace pagefit
