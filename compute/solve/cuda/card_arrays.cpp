#include "compute/solve/cuda/card_arrays.h"

#include "compute/base/count_rare.h"
#include "compute/solve/check/careful.h"
#include "compute/solve/check/host_arrays.h"
#include "compute/solve/cuda/launcher.h"

#include <algorithm>
#include <utility>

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

DeviceArray<std::byte> packOnCard(Card& card, const PageView& pages, const ForeignArray& array,
                                  PageRange range, std::size_t columns, const std::size_t* numbers = nullptr)
{
    const std::size_t count = range.count * pages.shape.rows * columns;
    DeviceArray<std::byte> packed(count * sizeof(Complex), card);
    card.launch({pagefit_utility_kernels, "packPages"}, threadsFor(count),
                static_cast<CUstream>(pages.stream), array, numbers, range.first,
                static_cast<unsigned>(pages.shape.rows), static_cast<unsigned>(columns), count,
                packed.data());
    return packed;
}

} // namespace

void fetchPages(const PageView& pages, const std::size_t* numbers, PageRange range, std::span<Complex> a,
                std::span<Complex> b)
{
    Card& card = Card::chosen(cardHolding(pages.a.data));
    const DeviceArray<std::byte> packedA =
        packOnCard(card, pages, pages.a, range, pages.shape.columns, numbers);
    const DeviceArray<std::byte> packedB =
        packOnCard(card, pages, pages.b, range, b.empty() ? 0 : pages.shape.outputs, numbers);
    card.transfers().download(std::array{Transfers::Copy{a.data(), packedA.data(), a.size_bytes()},
                                         Transfers::Copy{b.data(), packedB.data(), b.size_bytes()}},
                              static_cast<CUstream>(pages.stream));
}

Matrices layoutOnCard(Matrices side, std::size_t rows, std::size_t columns)
{
    const Matrices byColumns = Matrices::packed(nullptr, rows * columns, rows, side.element);
    const std::ptrdiff_t bytes = byColumns.rowStep;
    const auto lies = [&](std::ptrdiff_t rowStep, std::ptrdiff_t columnStep) {
        return (side.rowStep == rowStep || rows == 1) && (side.columnStep == columnStep || columns == 1);
    };
    if ((side.pageStep == 0 || side.pageStep == byColumns.pageStep) &&
        (lies(bytes, byColumns.columnStep) || lies(bytes * static_cast<std::ptrdiff_t>(columns), bytes)))
        return {nullptr, side.pageStep, columns == 1 ? 0 : side.columnStep, rows == 1 ? bytes : side.rowStep,
                side.element};
    return Matrices::packed(nullptr, side.pageStep == 0 ? 0 : rows * columns, rows);
}

CardInputs::CardInputs(Card& card, const PageBlock& like, std::size_t pages)
{
    const auto roomFor = [&](const Matrices& side, std::size_t columns, DeviceArray<std::byte>& room) {
        Matrices layout = layoutOnCard(side, like.shape.rows, columns);
        layout.first = room.growTo(
            (layout.pageStep == 0 ? 1 : pages) * like.shape.rows * columns * bytesOf(layout.element), card);
        return layout;
    };
    arrays = {pages, roomFor(like.a, like.shape.columns, a), roomFor(like.b, like.shape.outputs, b)};
}

CardInputs::CardInputs(Card& card, const PageView& borrowed, PageRange range)
{
    const Shape shape = borrowed.shape;
    const auto readable = [&](const ForeignArray& array, std::size_t columns, DeviceArray<std::byte>& room) {
        if (std::optional<Matrices> matrices = inPlace(array, bytesOf(array.element))) {
            matrices->first = matrices->at(range.first, 0, 0);
            return *matrices;
        }
        const bool one = evenPageStep(array) == 0;
        room = packOnCard(card, borrowed, array, one ? PageRange{0, 1} : range, columns);
        return Matrices::packed(room.data(), one ? 0 : shape.rows * columns, shape.rows);
    };
    arrays = {range.count, readable(borrowed.a, shape.columns, a), readable(borrowed.b, shape.outputs, b)};
}

std::size_t CardInputs::pagesPerSlice(const PageView& borrowed)
{
    constexpr std::size_t sliceBytes = std::size_t{96} << 20;
    constexpr std::size_t leastPages = 2048; // to fill a card
    const Shape shape = borrowed.shape;
    const auto convertedBytes = [&](const ForeignArray& array, std::size_t columns) {
        const bool converted = !inPlace(array, bytesOf(array.element)) && evenPageStep(array) != 0;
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

CardResults::CardResults(Card& card, Shape shape)
{
    constexpr std::size_t alignment = 256;
    memory = card.allocate(shape.pages * bytesPerPage(shape) + sizeof(FitArrays) / sizeof(void*) * alignment);
    auto* spare = static_cast<std::byte*>(memory.get());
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

void forEachUndecidedRun(const Pages& onCard, std::span<const std::uint8_t> status,
                         const std::function<void(PageRange)>& visit)
{
    // A fetch of its own costs about as much as passing an eighth of a full one along.
    const std::size_t longestGap = onCard.pagesPerRead / 8;
    PageRange run;
    forEachRare(status, statusUndecided, [&](std::size_t page) {
        if (run.count > 0 && (page - run.end() > longestGap || page - run.first >= onCard.pagesPerRead))
            visit(std::exchange(run, {}));
        run.first = run.count > 0 ? run.first : page;
        run.count = page + 1 - run.first;
    });
    if (run.count > 0)
        visit(run);
}

void redoFailedPages(const Pages& onCard, const PageBlock& block, Fit& fit)
{
    forEachUndecidedRun(onCard, {fitArrays(fit, block.first).status, block.shape.pages}, [&](PageRange run) {
        PageBlock part = block.slice(run);
        withBlock(onCard, {part.first, run.count}, [&](const PageBlock& fetched) {
            part.a = fetched.a;
            part.b = fetched.b;
            redoFailedPages(part, fit);
        });
    });
}

} // namespace pagefit
