#include "compute/pages/page_block.h"

#include "compute/base/parallel.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pagefit {
namespace {

Matrices packed(const Complex* first, std::size_t perPage, std::size_t rows)
{
    return {first, static_cast<std::ptrdiff_t>(perPage), static_cast<std::ptrdiff_t>(rows)};
}

/// `a` and `b` hold the pages of a batch that must be read. Block after block reuses them.
PageBlock blockOf(const Batch& batch, PageRange range, Buffer<Complex>& a, Buffer<Complex>& b)
{
    if (!batch.readPages)
        return wholeBlock(batch).slice(range);
    a.resize(batch.oneA ? 0 : range.count * batch.aPerPage());
    b.resize(range.count * batch.bPerPage());
    batch.readPages(range, a, b);
    PageBlock block = wholeBlock(batch);
    block.shape.pages = range.count;
    block.first = range.first;
    block.a.first = batch.oneA ? block.a.first : a.data();
    block.b.first = b.data();
    block.weigh(batch.weights);
    return block;
}

} // namespace

bool PageBlock::isPacked() const
{
    const auto packs = [&](const Matrices& side, std::size_t perPage) {
        return (side.rowStep == 1 || shape.rows == 1) &&
               (std::cmp_equal(side.columnStep, shape.rows) || perPage == shape.rows) &&
               (std::cmp_equal(side.pageStep, perPage) || shape.pages == 1);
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
            side->first = &(*side)(range.first, 0, 0);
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

PageBlock wholeBlock(const Batch& batch)
{
    const std::size_t rows = batch.shape.rows;
    const bool borrowed = batch.borrowedA.first != nullptr;
    PageBlock block{
        batch.shape, 0,
        borrowed ? batch.borrowedA : packed(batch.a.data(), batch.oneA ? 0 : batch.aPerPage(), rows),
        borrowed ? batch.borrowedB : packed(batch.b.data(), batch.bPerPage(), rows), batch.toeplitz};
    block.weigh(batch.weights);
    return block;
}

void withBlock(const Batch& batch, PageRange range, const std::function<void(PageBlock)>& visit)
{
    Buffer<Complex> a;
    Buffer<Complex> b;
    visit(blockOf(batch, range, a, b));
}

void forEachBlock(const Batch& batch, std::size_t pagesPerBlock, std::string_view stage,
                  const Progress& progress, const std::function<void(PageBlock)>& visit)
{
    const std::size_t pages = batch.shape.pages;
    const std::size_t step = std::max<std::size_t>(
        std::min({pagesPerBlock, pages, batch.readPages ? batch.pagesPerRead : pages}), 1);
    Buffer<Complex> a;
    Buffer<Complex> b;
    for (std::size_t first = 0; first < pages; first += step) {
        progress.report(stage, static_cast<double>(first) / static_cast<double>(pages));
        visit(blockOf(batch, {first, std::min(step, pages - first)}, a, b));
    }
    progress.report(stage, 1);
}

Batch denseCopy(const PageBlock& block)
{
    const auto [m, n, k, pages] = block.shape;
    Batch copy = makeBatch(block.shape);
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
