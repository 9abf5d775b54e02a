#pragma once

#include "compute/pages/page_block.h"
#include "compute/pages/summary.h"
#include "compute/solve/kernel/arrays.h"

#include <array>

namespace pagefit {

/// X and the status that its check gave, with the bits of a full fit, and none of the other results. X is
/// real where A and B are.
struct PlainFit {
    std::shared_ptr<void> memory; ///< owns the arrays, and may be dropped on any thread
    FitArrays arrays;
    PageCounts counts;       ///< by status, and `careful`
    std::optional<int> card; ///< that holds the arrays

    /// Of the memory for pages of a shape. Other libraries take an array without a copy only if it is
    /// aligned.
    [[nodiscard]] static std::size_t bytesFor(Shape shape, int parts);
    /// Lays the arrays out in such memory.
    PlainFit(std::shared_ptr<void> room, Shape shape, int parts);

    void count(const std::array<std::size_t, 4>& ofStatus, std::size_t pages);
};

/// For dense pages, on the CPU. card_pages.h has the same for those on a card.
[[nodiscard]] PlainFit fitPlainlyOnCpu(const Pages& pages, const Progress& progress = {});

/// Gives the undecided pages of a block to the careful path, and tells how many they were. The plain
/// `results` start at the block's first page.
std::size_t redoUndecidedPages(PageBlock block, const FitArrays& results);

} // namespace pagefit
