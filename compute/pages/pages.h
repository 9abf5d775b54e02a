#pragma once

#include "compute/base/buffer.h"
#include "compute/pages/page_view.h"

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace pagefit {

/// The numbers that a solver fits. Read those of unknown pages through page_block.h.
struct Pages {
    Shape shape;
    /// Each page of A is m x 1: the first column of a Hermitian Toeplitz matrix. shape.columns is m.
    bool toeplitz = false;

    Buffer<Complex> a;
    Buffer<Complex> b;
    bool oneA = false; ///< `a` is one matrix for all pages, in memory even with `readPages`

    /// Where set, it stands for `a` and `b`. Its memory must not change, and must outlive the pages unless
    /// `owner` holds it.
    std::optional<PageView> view;
    std::shared_ptr<const void> owner;

    /// For pages that the host cannot read as they lie, this fills `pagesPerRead` of them at a time.
    std::function<void(PageRange, std::span<Complex> a, std::span<Complex> b)> readPages;
    std::size_t pagesPerRead = 0;

    std::vector<double> weights; ///< on the squared residuals: none, m, or m a page. 0 leaves a row out
    double storedRoundoff = 0;   ///< of A as it was stored, where that is coarser than a double

    [[nodiscard]] bool onCard() const { return view && view->onCard; }
    [[nodiscard]] std::size_t aPerPage() const { return shape.rows * (toeplitz ? 1 : shape.columns); }
    [[nodiscard]] std::size_t bPerPage() const { return shape.rows * shape.outputs; }

    /// A(row, column) of a page in memory, Toeplitz or not.
    [[nodiscard]] Complex input(std::size_t page, std::size_t row, std::size_t column) const;
    [[nodiscard]] Complex measured(std::size_t page, std::size_t row, std::size_t output) const;
};

/// `a` and `b` are sized but unset.
[[nodiscard]] Pages makePages(Shape shape, bool toeplitz = false);

/// Pages in host memory. Throws as requireSound() does. solve/card_pages.h borrows those on a card.
[[nodiscard]] Pages borrowPages(const PageView& view);

/// Throws InputError for a shape that is empty or beyond the limits, and for axes that miscount the pages.
void requireSound(const PageView& view);

/// The step from each page to the next, if it is always the same.
[[nodiscard]] std::optional<std::ptrdiff_t> evenPageStep(const ForeignArray& array);

/// The array as the kernels read it, if they can: with one step from page to page, and aligned.
[[nodiscard]] std::optional<Matrices> inPlace(const ForeignArray& array, std::size_t alignment);

/// "60×2×2×60001"
[[nodiscard]] std::string shapeText(Shape shape);

} // namespace pagefit
