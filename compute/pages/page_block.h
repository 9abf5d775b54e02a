#pragma once

#include "compute/base/progress.h"
#include "compute/pages/pages.h"

#include <cstdint>

namespace pagefit {

/// Consecutive pages of a batch, in host memory, and how a fit treats their rows.
struct PageBlock {
    Shape shape;           ///< `pages` counts this block's
    std::size_t first = 0; ///< the index in the batch of the block's first page
    Matrices a;
    Matrices b;
    bool toeplitz = false;
    const std::uint8_t* excluded = nullptr; ///< m flags for all pages, or null
    const std::uint8_t* rejected = nullptr; ///< m flags for each of the block's pages, or null
    const double* weights = nullptr;        ///< m for the first page, or null
    std::size_t weightStep = 0;             ///< from page to page: m, or 0

    [[nodiscard]] std::size_t aPerPage() const { return shape.rows * (toeplitz ? 1 : shape.columns); }
    [[nodiscard]] std::size_t bPerPage() const { return shape.rows * shape.outputs; }
    /// Whether A and B lie as in Pages::a and Pages::b.
    [[nodiscard]] bool isPacked() const;

    /// Here and below, pages count from the block's first.
    [[nodiscard]] double weight(std::size_t page, std::size_t row) const
    {
        return weights == nullptr ? 1 : weights[page * weightStep + row];
    }
    [[nodiscard]] bool usesRow(std::size_t page, std::size_t row) const
    {
        return (excluded == nullptr || excluded[row] == 0) &&
               (rejected == nullptr || rejected[page * shape.rows + row] == 0) && weight(page, row) != 0;
    }
    /// A(row, column), Toeplitz or not, without its weight.
    [[nodiscard]] Complex input(std::size_t page, std::size_t row, std::size_t column) const
    {
        return !toeplitz       ? a(page, row, column)
               : row >= column ? a(page, row - column, 0)
                               : std::conj(a(page, column - row, 0));
    }
    /// Whether a row of A and B is free of NaN and Inf.
    [[nodiscard]] bool isFinite(std::size_t page, std::size_t row) const;
    /// The m values of A x, for n values of x.
    void multiply(std::size_t page, const Complex* x, std::span<Complex> product) const;
    [[nodiscard]] PageBlock slice(PageRange range) const;
    /// Takes the weights of the whole batch, as in Pages::weights.
    void weigh(std::span<const double> all);
};

/// All pages of a batch. Its matrices can be read only if the batch needs no Pages::readPages.
[[nodiscard]] PageBlock wholeBlock(const Pages& pages);

/// Visits some pages of a batch, and reads them first if they are not in memory.
void withBlock(const Pages& pages, PageRange range, const std::function<void(PageBlock)>& visit);

/// Visits a batch, in memory or not, in order and at most `pagesPerBlock` pages at a time.
void forEachBlock(const Pages& pages, std::size_t pagesPerBlock, std::string_view stage,
                  const Progress& progress, const std::function<void(PageBlock)>& visit);

/// The same for slices of one block, which reads nothing.
void forEachSlice(const PageBlock& block, std::size_t pagesPerSlice, std::string_view stage,
                  const Progress& progress, const std::function<void(PageBlock)>& visit);

/// A copy of a block as plain pages: written out in full, weighted, and with zeros in the rows left out.
[[nodiscard]] Pages denseCopy(const PageBlock& block);

} // namespace pagefit
