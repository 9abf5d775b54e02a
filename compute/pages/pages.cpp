#include "compute/pages/pages.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/pages/page_block.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {
namespace {

void convertPages(const ForeignArray& array, PageRange range, std::size_t rows, std::span<Complex> target)
{
    const std::size_t perPage = target.size() / range.count;
    if (perPage > 0)
        parallelFor(range.count, 8192 / perPage, [&](std::size_t begin, std::size_t end) {
            withElement(array.element, [&](auto value) {
                for (std::size_t page = begin; page < end; ++page) {
                    const Matrices from{array.startOf(range.first + page), 0, array.columnStep,
                                        array.rowStep};
                    for (std::size_t first = 0, column = 0; first < perPage; first += rows, ++column)
                        for (std::size_t row = 0; row < rows; ++row) {
                            std::memcpy(&value, from.at(0, row, column), sizeof value);
                            target[page * perPage + first + row] = value;
                        }
                }
            });
        });
}

} // namespace

Complex Pages::input(std::size_t page, std::size_t row, std::size_t column) const
{
    return wholeBlock(*this).input(page, row, column);
}

Complex Pages::measured(std::size_t page, std::size_t row, std::size_t output) const
{
    return wholeBlock(*this).b(page, row, output);
}

Pages makePages(Shape shape, bool toeplitz)
{
    Pages pages{shape, toeplitz};
    pages.a.resize(shape.pages * pages.aPerPage());
    pages.b.resize(shape.pages * pages.bPerPage());
    return pages;
}

std::string shapeText(Shape shape)
{
    return fmt::format("{}×{}×{}×{}", shape.rows, shape.columns, shape.outputs, shape.pages);
}

std::optional<std::ptrdiff_t> evenPageStep(const ForeignArray& array)
{
    std::ptrdiff_t step = 0;
    std::ptrdiff_t inner = 1;
    for (int axis = array.axes - 1; axis >= 0; --axis) {
        if (inner == 1 && array.counts[axis] > 1)
            step = array.steps[axis];
        if (array.counts[axis] > 1 && array.steps[axis] != inner * step)
            return {};
        inner *= static_cast<std::ptrdiff_t>(array.counts[axis]);
    }
    return step;
}

void requireSound(const PageView& view)
{
    const auto [m, n, k, count] = view.shape;
    if (std::min({m, n, k, count}) == 0 || m > maxRows || std::max(n, k) > maxColumns)
        throw InputError(fmt::format("Pages of {} cannot be fitted. There must be a page, with 1 to {} rows "
                                     "and 1 to {} columns in A and in B.",
                                     shapeText(view.shape), maxRows, maxColumns));
    for (const ForeignArray* array : {&view.a, &view.b}) {
        std::size_t counted = 1;
        for (int axis = 0; axis < std::min(array->axes, maxPageAxes); ++axis)
            counted *= array->counts[axis];
        if (array->data == nullptr || array->axes < 0 || array->axes > maxPageAxes ||
            (array->axes > 0 && counted != count))
            throw InputError(fmt::format("{} needs its data, and up to {} axes that count the {} pages.",
                                         array == &view.a ? 'A' : 'B', maxPageAxes, count));
    }
}

std::optional<Matrices> inPlace(const ForeignArray& array, std::size_t alignment)
{
    const std::optional<std::ptrdiff_t> pageStep = evenPageStep(array);
    if (!pageStep ||
        (reinterpret_cast<std::intptr_t>(array.data) | *pageStep | array.columnStep | array.rowStep) %
                alignment !=
            0)
        return {};
    return Matrices{array.data, *pageStep, array.columnStep, array.rowStep, array.element};
}

Pages borrowPages(const PageView& view)
{
    requireSound(view);
    Pages pages{view.shape};
    pages.storedRoundoff = view.a.isSingle() ? 0x1p-24 : 0;
    pages.view = view;
    if (inPlace(view.a, view.a.isSingle() ? 4 : 8) && inPlace(view.b, view.b.isSingle() ? 4 : 8))
        return pages;
    pages.oneA = evenPageStep(view.a) == 0;
    pages.a.resize(pages.oneA ? pages.aPerPage() : 0);
    convertPages(view.a, {0, 1}, view.shape.rows, pages.a);
    // A block that stays in the cache is fitted without a second trip to memory.
    constexpr std::size_t valuesPerThread = std::size_t{1} << 16;
    pages.pagesPerRead =
        threadCount() * std::max<std::size_t>(valuesPerThread / (pages.aPerPage() + pages.bPerPage()), 4);
    pages.readPages = [view](PageRange range, std::span<Complex> toA, std::span<Complex> toB) {
        convertPages(view.a, range, view.shape.rows, toA);
        convertPages(view.b, range, view.shape.rows, toB);
    };
    return pages;
}

} // namespace pagefit
