#include "compute/solve/cuda/card_arrays.h"

#include "compute/solve/check/careful.h"
#include "compute/solve/check/host_arrays.h"
#include "compute/solve/cuda/launcher.h"

#include <algorithm>

namespace pagefit {
namespace {

/// Calls visit(member, values a page).
template <class Visit>
void forEachResult(Shape shape, Visit visit)
{
    visit(&FitArrays::x, 2 * shape.columns * shape.outputs);
    visit(&FitArrays::standardError, shape.columns * shape.outputs);
    visit(&FitArrays::relres, shape.outputs);
    visit(&FitArrays::columnNorm, shape.columns);
    for (const auto member : {&FitArrays::cond, &FitArrays::backwardError, &FitArrays::errorBound})
        visit(member, std::size_t{1});
    for (const auto member : {&FitArrays::rank, &FitArrays::dominantRow})
        visit(member, std::size_t{1});
    visit(&FitArrays::status, std::size_t{1});
}

MatrixArray packedOnCard(const Complex* first, std::size_t rows, std::size_t perPage)
{
    return {reinterpret_cast<const double*>(first), static_cast<std::ptrdiff_t>(2 * perPage),
            static_cast<std::ptrdiff_t>(2 * rows)};
}

DeviceArray<Complex> packOnCard(Card& card, const PageView& pages, const ForeignArray& array, PageRange range,
                                std::size_t columns)
{
    DeviceArray<Complex> packed(range.count * pages.shape.rows * columns, card);
    card.launch({pagefit_utility_kernels, "packPages"}, threadsFor(packed.size()),
                static_cast<CUstream>(pages.stream), array, range.first,
                static_cast<unsigned>(pages.shape.rows), static_cast<unsigned>(columns), packed.size(),
                packed.data());
    return packed;
}

} // namespace

void fetchPages(const PageView& pages, PageRange range, std::span<Complex> a, std::span<Complex> b)
{
    Card& card = Card::chosen(cardHolding(pages.a.data));
    const DeviceArray<Complex> packedA = packOnCard(card, pages, pages.a, range, pages.shape.columns);
    const DeviceArray<Complex> packedB = packOnCard(card, pages, pages.b, range, pages.shape.outputs);
    card.transfers().download(
        std::array{copyOf(a.data(), packedA.data(), a.size()), copyOf(b.data(), packedB.data(), b.size())},
        static_cast<CUstream>(pages.stream));
}

CardInputs::CardInputs(Card& card, Shape shape, bool oneA)
    : a((oneA ? 1 : shape.pages) * shape.rows * shape.columns, card),
      b(shape.pages * shape.rows * shape.outputs, card),
      arrays{shape.pages, packedOnCard(a.data(), shape.rows, oneA ? 0 : shape.rows * shape.columns),
             packedOnCard(b.data(), shape.rows, shape.rows * shape.outputs)}
{
}

CardInputs::CardInputs(Card& card, const PageView& borrowed, PageRange range)
{
    const Shape shape = borrowed.shape;
    const auto readable = [&](const ForeignArray& array, std::size_t columns, DeviceArray<Complex>& room) {
        if (const std::optional<Matrices> matrices = inPlace(array, sizeof(Complex)))
            return pageArrays(PageBlock{shape, 0, *matrices}.slice(range)).a;
        const bool one = evenPageStep(array) == 0;
        room = packOnCard(card, borrowed, array, one ? PageRange{0, 1} : range, columns);
        return packedOnCard(room.data(), shape.rows, one ? 0 : shape.rows * columns);
    };
    arrays = {range.count, readable(borrowed.a, shape.columns, a), readable(borrowed.b, shape.outputs, b)};
}

std::size_t CardInputs::pagesPerSlice(const PageView& borrowed)
{
    constexpr std::size_t sliceBytes = std::size_t{96} << 20;
    constexpr std::size_t leastPages = 2048; // to fill a card
    const Shape shape = borrowed.shape;
    const auto convertedBytes = [&](const ForeignArray& array, std::size_t columns) {
        const bool converted = !inPlace(array, sizeof(Complex)) && evenPageStep(array) != 0;
        return converted ? shape.pages * shape.rows * columns * sizeof(Complex) : 0;
    };
    const std::size_t bytes =
        convertedBytes(borrowed.a, shape.columns) + convertedBytes(borrowed.b, shape.outputs);
    const std::size_t slices = std::clamp<std::size_t>(shape.pages / leastPages, 1, bytes / sliceBytes + 1);
    return (shape.pages - 1) / slices + 1;
}

std::size_t CardResults::bytesPerPage(Shape shape)
{
    std::size_t bytes = 0;
    forEachResult(shape,
                  [&](auto member, std::size_t count) { bytes += count * sizeof(*(FitArrays().*member)); });
    return bytes;
}

CardResults::CardResults(Card& card, Shape shape, std::size_t spareBytes)
{
    // Other libraries take an array without a copy only if it is aligned so.
    constexpr std::size_t alignment = 256;
    memory = card.allocate(shape.pages * bytesPerPage(shape) + sizeof(FitArrays) / sizeof(void*) * alignment +
                           spareBytes);
    spare = static_cast<std::byte*>(memory.get());
    forEachResult(shape, [&]<class T>(T* FitArrays::*member, std::size_t count) {
        arrays.*member = reinterpret_cast<T*>(spare);
        spare += (shape.pages * count * sizeof(T) + alignment - 1) / alignment * alignment;
    });
}

std::vector<Transfers::Copy> CardResults::copiesTo(Fit& fit, PageRange pages, std::size_t place) const
{
    const FitArrays host = fitArrays(fit, pages.first);
    std::vector<Transfers::Copy> copies;
    forEachResult(fit.shape, [&](auto member, std::size_t count) {
        copies.push_back(copyOf(host.*member, arrays.*member + place * count, pages.count * count));
    });
    return copies;
}

void redoFailedPages(const Pages& onCard, const PageBlock& block, Fit& fit)
{
    for (std::size_t first = 0; first < block.shape.pages; ++first) {
        if (fit.status[block.first + first] != PageStatus::Failed)
            continue;
        std::size_t count = std::min(onCard.pagesPerRead, block.shape.pages - first);
        while (fit.status[block.first + first + count - 1] != PageStatus::Failed)
            --count;
        PageBlock part = block.slice({first, count});
        withBlock(onCard, {part.first, count}, [&](const PageBlock& fetched) {
            part.a = fetched.a;
            part.b = fetched.b;
            redoFailedPages(part, fit);
        });
        first += count - 1;
    }
}

} // namespace pagefit
