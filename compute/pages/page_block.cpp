#include "compute/pages/page_block.h"

#include "compute/base/parallel.h"

#include <algorithm>

namespace pagefit {

PageBlock PageBlock::slice(PageRange range) const
{
    PageBlock part = *this;
    part.shape.pages = range.count;
    part.first += range.first;
    part.a += range.first * aPerPage();
    part.b += range.first * bPerPage();
    if (rejected != nullptr)
        part.rejected += range.first * shape.rows;
    return part;
}

Complex PageBlock::input(std::size_t page, std::size_t row, std::size_t column) const
{
    const Complex* values = a + page * aPerPage();
    if (!toeplitz)
        return values[column * shape.rows + row];
    return row >= column ? values[row - column] : std::conj(values[column - row]);
}

PageBlock wholeBlock(const Batch& batch)
{
    return {batch.shape, 0, batch.a.data(), batch.b.data(), batch.toeplitz};
}

void forEachBlock(const Batch& batch, std::size_t pagesPerBlock, std::string_view stage,
                  const Progress& progress, const std::function<void(PageBlock)>& visit)
{
    const std::size_t pages = batch.shape.pages;
    const std::size_t step = std::max<std::size_t>(
        std::min({pagesPerBlock, pages, batch.readPages ? batch.pagesPerRead : pages}), 1);
    Buffer<Complex> a(batch.readPages ? step * batch.aPerPage() : 0);
    Buffer<Complex> b(batch.readPages ? step * batch.bPerPage() : 0);
    for (std::size_t first = 0; first < pages; first += step) {
        progress.report(stage, static_cast<double>(first) / static_cast<double>(pages));
        const PageRange range{first, std::min(step, pages - first)};
        if (!batch.readPages) {
            visit(wholeBlock(batch).slice(range));
            continue;
        }
        batch.readPages(range, std::span(a).first(range.count * batch.aPerPage()),
                        std::span(b).first(range.count * batch.bPerPage()));
        Shape shape = batch.shape;
        shape.pages = range.count;
        visit({shape, first, a.data(), b.data(), batch.toeplitz});
    }
    progress.report(stage, 1);
}

Batch denseCopy(const PageBlock& block)
{
    const Shape shape = block.shape;
    Batch copy = makeBatch(shape);
    parallelFor(shape.pages, 16, [&](std::size_t begin, std::size_t end) {
        for (std::size_t page = begin; page < end; ++page) {
            Complex* a = copy.a.data() + page * copy.aPerPage();
            for (std::size_t column = 0; column < shape.columns; ++column)
                for (std::size_t row = 0; row < shape.rows; ++row)
                    *a++ = block.usesRow(page, row) ? block.input(page, row, column) : Complex();
            Complex* b = copy.b.data() + page * copy.bPerPage();
            for (std::size_t output = 0; output < shape.outputs; ++output)
                for (std::size_t row = 0; row < shape.rows; ++row)
                    *b++ = block.usesRow(page, row) ? block.measured(page, row, output) : Complex();
        }
    });
    return copy;
}

} // namespace pagefit
