#include "compute/pages/page_block.h"

#include "compute/base/parallel.h"

#include <algorithm>
#include <cmath>

namespace pagefit {
namespace {

/// Gives a slice of pages that must be read its matrices. Block after block reuses `a` and `b`.
PageBlock readInto(const Pages& pages, PageBlock block, Buffer<Complex>& a, Buffer<Complex>& b)
{
    if (!pages.readPages)
        return block;
    a.resize(pages.oneA ? 0 : block.shape.pages * pages.aPerPage());
    b.resize(block.shape.pages * pages.bPerPage());
    pages.readPages({block.first, block.shape.pages}, a, b);
    block.a.first = pages.oneA ? block.a.first : a.data();
    block.b.first = b.data();
    return block;
}

} // namespace

bool PageBlock::isPacked() const
{
    const auto packs = [&](const Matrices& side, std::size_t perPage) {
        const Matrices usual = Matrices::packed(side.first, perPage, shape.rows);
        return side.element == usual.element && (side.rowStep == usual.rowStep || shape.rows == 1) &&
               (side.columnStep == usual.columnStep || perPage == shape.rows) &&
               (side.pageStep == usual.pageStep || shape.pages == 1);
    };
    return packs(a, aPerPage()) && packs(b, bPerPage());
}

bool PageBlock::isFinite(std::size_t page, std::size_t row) const
{
    bool finite = true;
    for (std::size_t j = 0; j < aPerPage() / shape.rows + shape.outputs; ++j) {
        const Complex value = j < shape.outputs ? b(page, row, j) : a(page, row, j - shape.outputs);
        finite = finite && std::isfinite(value.real()) && std::isfinite(value.imag());
    }
    return finite;
}

void PageBlock::multiply(std::size_t page, const Complex* x, std::span<Complex> product) const
{
    std::ranges::fill(product, Complex());
    for (std::size_t column = 0; column < shape.columns; ++column)
        for (std::size_t row = 0; row < shape.rows; ++row) {
            // The library's product takes costly care of infinities, which only non-finite pages hold.
            const Complex value = input(page, row, column);
            product[row] += Complex(value.real() * x[column].real() - value.imag() * x[column].imag(),
                                    value.real() * x[column].imag() + value.imag() * x[column].real());
        }
}

PageBlock PageBlock::slice(PageRange range) const
{
    PageBlock part = *this;
    part.shape.pages = range.count;
    part.first += range.first;
    for (Matrices* side : {&part.a, &part.b})
        if (side->first != nullptr)
            side->first = side->at(range.first, 0, 0);
    if (rejected != nullptr)
        part.rejected += range.first * shape.rows;
    part.weights += range.first * weightStep;
    return part;
}

void PageBlock::weigh(std::span<const double> all)
{
    weightStep = all.size() > shape.rows ? shape.rows : 0;
    weights = all.empty() ? nullptr : &all[first * weightStep];
}

PageBlock wholeBlock(const Pages& pages)
{
    const bool viewed = pages.view && !pages.readPages;
    const auto matrices = [&](const ForeignArray PageView::*side, const Complex* own, std::size_t perPage) {
        if (!viewed)
            return Matrices::packed(own, perPage, pages.shape.rows);
        const ForeignArray& array = *pages.view.*side;
        return Matrices{array.data, evenPageStep(array).value_or(0), array.columnStep, array.rowStep,
                        array.element};
    };
    PageBlock block{pages.shape, 0, matrices(&PageView::a, pages.a.data(), pages.oneA ? 0 : pages.aPerPage()),
                    matrices(&PageView::b, pages.b.data(), pages.bPerPage()), pages.toeplitz};
    block.weigh(pages.weights);
    return block;
}

void withBlock(const Pages& pages, PageRange range, const std::function<void(PageBlock)>& visit)
{
    Buffer<Complex> a;
    Buffer<Complex> b;
    visit(readInto(pages, wholeBlock(pages).slice(range), a, b));
}

void forEachBlock(const Pages& pages, std::size_t pagesPerBlock, std::string_view stage,
                  const Progress& progress, const std::function<void(PageBlock)>& visit)
{
    Buffer<Complex> a;
    Buffer<Complex> b;
    forEachSlice(wholeBlock(pages), std::min(pagesPerBlock, pages.readPages ? pages.pagesPerRead : SIZE_MAX),
                 stage, progress, [&](const PageBlock& block) { visit(readInto(pages, block, a, b)); });
}

void forEachSlice(const PageBlock& block, std::size_t pagesPerSlice, std::string_view stage,
                  const Progress& progress, const std::function<void(PageBlock)>& visit)
{
    const std::size_t pages = block.shape.pages;
    const std::size_t step = std::max<std::size_t>(std::min(pagesPerSlice, pages), 1);
    for (std::size_t first = 0; first < pages; first += step) {
        progress.report(stage, static_cast<double>(first) / static_cast<double>(pages));
        visit(block.slice({first, std::min(step, pages - first)}));
    }
    progress.report(stage, 1);
}

Pages denseCopy(const PageBlock& block)
{
    const auto [m, n, k, pages] = block.shape;
    Pages copy = makePages(block.shape);
    parallelFor(pages, 16, [&, m = m, n = n, k = k](std::size_t begin, std::size_t end) {
        for (std::size_t page = begin; page < end; ++page)
            for (std::size_t row = 0; row < m; ++row) {
                const bool used = block.usesRow(page, row);
                const double root = std::sqrt(block.weight(page, row));
                for (std::size_t j = 0; j < n; ++j)
                    copy.a[(page * n + j) * m + row] = used ? block.input(page, row, j) * root : Complex();
                for (std::size_t j = 0; j < k; ++j)
                    copy.b[(page * k + j) * m + row] = used ? block.b(page, row, j) * root : Complex();
            }
    });
    return copy;
}

} // namespace pagefit
