#pragma once

#include "compute/base/progress.h"
#include "compute/pages/batch.h"

#include <cstdint>

namespace pagefit {

/// Consecutive pages of a batch, in host memory, and the rows of them that a fit leaves out.
struct PageBlock {
    Shape shape;           ///< `pages` counts this block's
    std::size_t first = 0; ///< the index in the batch of the block's first page
    const Complex* a = nullptr;
    const Complex* b = nullptr;
    bool toeplitz = false;
    const std::uint8_t* excluded = nullptr; ///< m flags for all pages, or null
    const std::uint8_t* rejected = nullptr; ///< m flags for each of the block's pages, or null

    [[nodiscard]] std::size_t aPerPage() const { return shape.rows * (toeplitz ? 1 : shape.columns); }
    [[nodiscard]] std::size_t bPerPage() const { return shape.rows * shape.outputs; }

    /// Here and below, pages count from the block's first.
    [[nodiscard]] bool usesRow(std::size_t page, std::size_t row) const
    {
        return (excluded == nullptr || excluded[row] == 0) &&
               (rejected == nullptr || rejected[page * shape.rows + row] == 0);
    }
    /// A(row, column), Toeplitz or not.
    [[nodiscard]] Complex input(std::size_t page, std::size_t row, std::size_t column) const;
    [[nodiscard]] Complex measured(std::size_t page, std::size_t row, std::size_t output) const
    {
        return b[page * bPerPage() + output * shape.rows + row];
    }
    [[nodiscard]] PageBlock slice(PageRange range) const;
};

/// All pages of a batch in memory.
[[nodiscard]] PageBlock wholeBlock(const Batch& batch);

/// Visits a batch, in memory or not, in order and at most `pagesPerBlock` pages at a time.
void forEachBlock(const Batch& batch, std::size_t pagesPerBlock, std::string_view stage,
                  const Progress& progress, const std::function<void(PageBlock)>& visit);

/// A copy of a block with Toeplitz pages written out in full, and zeros in the rows left out.
[[nodiscard]] Batch denseCopy(const PageBlock& block);

} // namespace pagefit
