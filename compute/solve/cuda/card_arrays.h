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
    /// Makes room for so many pages, in the type and order of a block's if those lie back to back.
    CardInputs(Card& card, const PageBlock& like, std::size_t pages);
    /// Converts what the kernels cannot read as it lies.
    CardInputs(Card& card, const PageView& borrowed) : CardInputs(card, borrowed, {0, borrowed.shape.pages})
    {
    }
    CardInputs(Card& card, const PageView& borrowed, PageRange range);

    /// The pages to take at a time, so that their converted copy is small enough for the card to keep its
    /// room.
    [[nodiscard]] static std::size_t pagesPerSlice(const PageView& borrowed);

    DeviceArray<std::byte> a;
    DeviceArray<std::byte> b;
    PageArrays arrays;
};

/// How the card holds a host's matrices: as they lie if that is back to back, or else as Pages hold their
/// own. One matrix for all pages stays one.
[[nodiscard]] Matrices layoutOnCard(Matrices side, std::size_t rows, std::size_t columns);

/// The arrays of FitArrays in one piece of memory.
struct CardResults {
    CardResults(Card& card, Shape shape);

    /// Between the pages from `place` on and those of a fit.
    [[nodiscard]] std::vector<Transfers::Copy> copiesTo(Fit& fit, PageRange pages, std::size_t place) const;

    [[nodiscard]] static std::size_t bytesPerPage(Shape shape);

    std::shared_ptr<void> memory;
    FitArrays arrays;
};

/// Copies borrowed pages to the host, as Pages hold their own. With `numbers`, which lie on the card, the
/// range is of those.
void fetchPages(const PageView& pages, const std::size_t* numbers, PageRange range, std::span<Complex> a,
                std::span<Complex> b);

/// Visits runs of pages on a card that start and end with an undecided one, and are worth fetching at once.
void forEachUndecidedRun(const Pages& onCard, std::span<const std::uint8_t> status,
                         const std::function<void(PageRange)>& visit);

/// Fetches the failed pages of a block from the card, and gives them to the careful path.
void redoFailedPages(const Pages& onCard, const PageBlock& block, Fit& fit);

} // namespace pagefit
