#pragma once

#include "compute/pages/fit.h"
#include "compute/pages/page_block.h"
#include "compute/solve/card_pages.h"
#include "compute/solve/cuda/device_array.h"
#include "compute/solve/cuda/transfers.h"

/// Pages and their results in a card's memory.
namespace pagefit {

/// A and B as the kernels read them.
struct CardInputs {
    /// Makes room for them.
    CardInputs(Card& card, Shape shape, bool oneA);
    /// Converts what the kernels cannot read as it lies.
    CardInputs(Card& card, const PageView& borrowed) : CardInputs(card, borrowed, {0, borrowed.shape.pages})
    {
    }
    CardInputs(Card& card, const PageView& borrowed, PageRange range);

    /// The pages to take at a time, so that their converted copy is small enough for the card to keep its
    /// room.
    [[nodiscard]] static std::size_t pagesPerSlice(const PageView& borrowed);

    DeviceArray<Complex> a;
    DeviceArray<Complex> b;
    PageArrays arrays;
};

/// The arrays of FitArrays in one piece of memory, followed by `spareBytes` at `spare`.
struct CardResults {
    CardResults(Card& card, Shape shape, std::size_t spareBytes = 0);

    /// Between the pages from `place` on and those of a fit.
    [[nodiscard]] std::vector<Transfers::Copy> copiesTo(Fit& fit, PageRange pages, std::size_t place) const;

    [[nodiscard]] static std::size_t bytesPerPage(Shape shape);

    std::shared_ptr<void> memory;
    FitArrays arrays;
    std::byte* spare = nullptr;
};

/// Copies borrowed pages to the host, as Pages hold their own.
void fetchPages(const PageView& pages, PageRange range, std::span<Complex> a, std::span<Complex> b);

/// Fetches the failed pages of a block from the card, and gives them to the careful path.
void redoFailedPages(const Pages& onCard, const PageBlock& block, Fit& fit);

} // namespace pagefit
