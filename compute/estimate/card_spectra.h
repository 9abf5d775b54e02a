#pragma once

#include "compute/estimate/transform.h"

namespace pagefit {

/// Of transforming these rows, and fitting their pages.
[[nodiscard]] Effort effortOfRows(const Study& study, const Cut& cut);

/// The pages of transformColumns(), made on a card.
class CardSpectra {
public:
    /// The channels are as in Recording::channels(), and lie on this card.
    CardSpectra(const Study& study, std::shared_ptr<CardQueue> card, std::span<const SampleArray> channels,
                const Cut& cut, Detrend detrend);

    /// B += A X, with the X of these pages.
    void addAnswer(std::span<const Complex> x, std::span<const std::size_t> pageOfLine) const;

    /// Gives them to a batch from makeSpectra(). They stay on the card, except those of a closed loop, whose
    /// estimator works on the host.
    void handTo(Batch& batch) const;

private:
    std::shared_ptr<CardQueue> m_card;
    Shape m_shape;
    std::shared_ptr<Complex> m_a; ///< B and Z follow it
    Complex* m_b = nullptr;
    Complex* m_z = nullptr;
};

/// The values at these places of each of these pages of A, or else of B. `card` is the one that made the
/// pages, if any did.
[[nodiscard]] Buffer<Complex> valuesAt(const Batch& spectra, const SamplesOnCard* card, bool ofA,
                                       std::span<const std::size_t> lines,
                                       std::span<const std::size_t> places);

/// For each page, the power of B at these places.
[[nodiscard]] Buffer<double> powersAt(const Batch& spectra, const SamplesOnCard* card,
                                      std::span<const std::size_t> places);

} // namespace pagefit
