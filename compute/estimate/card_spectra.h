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

/// The same places in each of some pages of complex doubles.
struct PagePlaces {
    const void* first = nullptr;
    std::size_t pageStride = 0;
    std::vector<std::size_t> places;
};

/// In A, or else in B.
[[nodiscard]] PagePlaces placesIn(const Batch& spectra, bool ofA, std::vector<std::size_t> places);

/// For each source, its values on these pages. Here and below, they lie on the card or, without one, on the
/// host.
[[nodiscard]] std::vector<Buffer<Complex>> valuesAt(CardQueue* card, std::span<const PagePlaces> sources,
                                                    std::span<const std::size_t> pages);

/// The power at those places, for each of so many pages.
[[nodiscard]] Buffer<double> powersAt(CardQueue* card, const PagePlaces& source, std::size_t pages);

} // namespace pagefit
