#include "compute/pages/borrowed.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace pagefit {
namespace {

template <class Stored>
void convertPage(const ForeignArray& array, std::size_t page, std::size_t rows, std::span<Complex> target)
{
    const char* column = array.startOf(page);
    for (std::size_t first = 0; first < target.size(); first += rows, column += array.columnStep)
        for (std::size_t row = 0; row < rows; ++row) {
            Stored value;
            std::memcpy(&value, column + static_cast<std::ptrdiff_t>(row) * array.rowStep, sizeof value);
            target[first + row] = value;
        }
}

void convertPages(const ForeignArray& array, PageRange range, std::size_t rows, std::span<Complex> target)
{
    constexpr std::array converters{convertPage<float>, convertPage<double>, convertPage<std::complex<float>>,
                                    convertPage<Complex>};
    const std::size_t perPage = target.size() / range.count;
    if (perPage > 0)
        parallelFor(range.count, 8192 / perPage, [&](std::size_t begin, std::size_t end) {
            for (std::size_t page = begin; page < end; ++page)
                converters.at(static_cast<std::size_t>(array.element))(
                    array, range.first + page, rows, target.subspan(page * perPage, perPage));
        });
}

} // namespace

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

void requireSound(const ForeignPages& pages)
{
    const auto [m, n, k, count] = pages.shape;
    if (std::min({m, n, k, count}) == 0 || m > maxRows || std::max(n, k) > maxColumns)
        throw InputError(fmt::format("Pages of {} cannot be fitted. There must be a page, with 1 to {} rows "
                                     "and 1 to {} columns in A and in B.",
                                     shapeText(pages.shape), maxRows, maxColumns));
    for (const ForeignArray* array : {&pages.a, &pages.b}) {
        std::size_t counted = 1;
        for (int axis = 0; axis < std::min(array->axes, maxPageAxes); ++axis)
            counted *= array->counts[axis];
        if (array->data == nullptr || array->axes < 0 || array->axes > maxPageAxes ||
            (array->axes > 0 && counted != count))
            throw InputError(fmt::format("{} needs its data, and up to {} axes that count the {} pages.",
                                         array == &pages.a ? 'A' : 'B', maxPageAxes, count));
    }
}

std::optional<Matrices> inPlace(const ForeignArray& array, std::size_t alignment)
{
    constexpr std::ptrdiff_t size = sizeof(Complex);
    const std::optional<std::ptrdiff_t> pageStep = evenPageStep(array);
    if (array.element != Element::Complex128 || !pageStep ||
        (*pageStep | array.columnStep | array.rowStep) % size != 0 ||
        reinterpret_cast<std::uintptr_t>(array.data) % alignment != 0)
        return {};
    return Matrices{static_cast<const Complex*>(array.data), *pageStep / size, array.columnStep / size,
                    array.rowStep / size};
}

Batch borrowPages(const ForeignPages& pages)
{
    requireSound(pages);
    Batch batch = describeBatch(pages.shape);
    batch.storedRoundoff = pages.a.isSingle() ? 0x1p-24 : 0;
    const std::optional<Matrices> a = inPlace(pages.a, alignof(Complex));
    const std::optional<Matrices> b = inPlace(pages.b, alignof(Complex));
    if (a && b) {
        batch.borrowedA = *a;
        batch.borrowedB = *b;
        return batch;
    }
    batch.oneA = evenPageStep(pages.a) == 0;
    batch.a.resize(batch.oneA ? batch.aPerPage() : 0);
    convertPages(pages.a, {0, 1}, pages.shape.rows, batch.a);
    // A block that stays in the cache is fitted without a second trip to memory.
    constexpr std::size_t valuesPerThread = std::size_t{1} << 16;
    batch.pagesPerRead =
        threadCount() * std::max<std::size_t>(valuesPerThread / (batch.aPerPage() + batch.bPerPage()), 4);
    batch.readPages = [pages](PageRange range, std::span<Complex> toA, std::span<Complex> toB) {
        convertPages(pages.a, range, pages.shape.rows, toA);
        convertPages(pages.b, range, pages.shape.rows, toB);
    };
    return batch;
}

} // namespace pagefit
