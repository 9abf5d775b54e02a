#pragma once

#include "compute/estimate/card_queue.h"
#include "compute/estimate/settings.h"

/// Real transforms on a card, with FFTW's signs. They need nothing of NVIDIA's but the driver.
namespace pagefit {

struct Trend;

/// False for a length with a large prime factor.
[[nodiscard]] bool cardTransforms(std::size_t length);

/// Where the lines of some rows lie on the card.
struct LinesOnCard {
    Complex* first = nullptr;
    std::size_t lineStride = 1;
    std::size_t rowStride = 1;
};

/// What is done to each row before its transform, and after.
struct RowTreatment {
    Detrend detrend = Detrend::None;
    std::span<const double> window = {}; ///< on the host; may be empty
    double scale = 1;
    bool emptyAtZero = false;
};

/// Of so many rows, whose addresses lie on the card. Null where there is none to take out.
[[nodiscard]] std::shared_ptr<Trend> trendsOnCard(CardQueue& card, const double* const* rows,
                                                  std::size_t count, std::size_t length, Detrend detrend);

/// Transforms the rows of this length that start at these addresses.
void transformOnCard(CardQueue& card, std::span<const double* const> rows, std::size_t length,
                     const RowTreatment& treatment, LinesOnCard target);

/// From the neighbouring lines of each row to its samples, which are not divided by the length. The line at
/// 0 Hz counts as 0. Each stride counts its own values.
void transformBackOnCard(CardQueue& card, const Complex* lines, std::size_t lineRowStride, std::size_t rows,
                         std::size_t length, double scale, double* target, std::size_t targetRowStride);

} // namespace pagefit
