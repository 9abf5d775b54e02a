#include "compute/base/errors.h"
#include "compute/solve/check/careful.h"
#include "compute/solve/check/solver.h"
#include "compute/solve/cuda/card_arrays.h"
#include "compute/solve/cuda/launcher.h"
#include "compute/solve/kernel/page_offsets.h"
#include "compute/solve/kernel/work.h"

namespace pagefit {
namespace {

/// Also refuses what would make a kernel fault, which would cost the caller its whole context.
int soundCardOf(const PageView& pages)
{
    requireSound(pages);
    const int card = cardHolding(pages.a.data);
    if (cardHolding(pages.b.data) != card)
        throw InputError("A and B lie on different cards. Move one of them.");
    for (const ForeignArray* array : {&pages.a, &pages.b}) {
        std::ptrdiff_t bits =
            reinterpret_cast<std::intptr_t>(array->data) | array->rowStep | array->columnStep;
        for (int axis = 0; axis < array->axes; ++axis)
            bits |= array->steps[axis];
        if (bits % (array->isSingle() ? 4 : 8) != 0)
            throw InputError("Numbers on a card must be aligned to their size.");
    }
    return card;
}

void uploadResults(Card& card, std::vector<Transfers::Copy> downloads, CUstream stream)
{
    for (Transfers::Copy& copy : downloads)
        copy = {const_cast<void*>(copy.source), copy.target, copy.bytes};
    card.transfers().upload(downloads, stream);
}

/// Where a kernel can read real pages as they lie, queues it and says so.
bool fitAsReal(Launcher& launcher, const CardLimits& limits, const PageView& pages, const FitArrays& results,
               const Progress& progress)
{
    const auto asItLies = [](const ForeignArray& array) -> std::optional<MatrixArray> {
        const std::optional<std::ptrdiff_t> pageStep = evenPageStep(array);
        if (array.element != Element::Float64 || !pageStep)
            return std::nullopt;
        constexpr std::ptrdiff_t bytes = sizeof(double);
        return MatrixArray{static_cast<const double*>(array.data), *pageStep / bytes,
                           array.columnStep / bytes, array.rowStep / bytes};
    };
    const std::optional<MatrixArray> a = asItLies(pages.a);
    const std::optional<MatrixArray> b = asItLies(pages.b);
    const std::optional<Plan> plan = planRealFit(pages.shape);
    if (!a || !b || !plan || !planLaunches(*plan, limits).inSharedMemory)
        return false;
    launcher.fit(*plan, {pages.shape.pages, *a, *b}, results, progress);
    return true;
}

void fitAsComplex(Launcher& launcher, Card& card, const PageView& pages, const FitArrays& results,
                  const Progress& progress)
{
    const Shape shape = pages.shape;
    const Plan plan = planFit(shape);
    const std::size_t slice = CardInputs::pagesPerSlice(pages);
    CardInputs inputs(card, pages, {0, slice});
    for (std::size_t done = 0, first = 0; done < shape.pages; done = first + slice) {
        // Slices are alike, so that each takes the room of the one before. The last may overlap it.
        first = std::min(done, shape.pages - slice);
        if (done > 0) {
            card.wait(static_cast<CUstream>(pages.stream));
            progress.report("Fitting", static_cast<double>(done) / static_cast<double>(shape.pages));
            inputs.a = inputs.b = {};
            inputs = CardInputs(card, pages, {first, slice});
        }
        launcher.fit(plan, inputs.arrays, resultsFrom(plan, results, first), progress);
    }
    // The kernels read a converted copy until they end.
    if (inputs.a.size() + inputs.b.size() > 0)
        card.wait(static_cast<CUstream>(pages.stream));
}

// These two give the undecided pages to the careful path.

void redoTogether(Card& card, const PageView& pages, const CardResults& results, const Progress& progress)
{
    const Shape shape = pages.shape;
    Fit onHost = makeFit(shape);
    const std::vector<Transfers::Copy> copies = results.copiesTo(onHost, {0, shape.pages}, 0);
    card.transfers().download(copies, static_cast<CUstream>(pages.stream));
    const Pages onCard = borrowCardPages(pages);
    forEachSlice(wholeBlock(onCard), pagesForWork(10 * fitWork(shape), 1), "Fitting", progress,
                 [&](const PageBlock& block) { redoFailedPages(onCard, block, onHost); });
    uploadResults(card, copies, static_cast<CUstream>(pages.stream));
}

void redoOneByOne(Card& card, const PageView& pages, const CardResults& results, const Progress& progress)
{
    auto* const stream = static_cast<CUstream>(pages.stream);
    Buffer<std::uint8_t> status(pages.shape.pages);
    card.transfers().download(std::array{copyOf(status.data(), results.arrays.status, status.size())},
                              stream);
    Pages one = makePages({pages.shape.rows, pages.shape.columns, pages.shape.outputs, 1});
    Fit onHost = makeFit(one.shape);
    const auto undecidedFrom = [&](auto start) { return std::find(start, status.end(), statusUndecided); };
    for (auto found = undecidedFrom(status.begin()); found != status.end();
         found = undecidedFrom(found + 1)) {
        const auto page = static_cast<std::size_t>(found - status.begin());
        progress.report("Fitting", static_cast<double>(page) / static_cast<double>(status.size()));
        fetchPages(pages, {page, 1}, one.a, one.b);
        onHost.status[0] = PageStatus::Failed;
        redoFailedPages(wholeBlock(one), onHost);
        uploadResults(card, results.copiesTo(onHost, {0, 1}, page), stream);
    }
}

} // namespace

CardFit fitOnCard(const PageView& pages, const Progress& progress)
{
    CardFit fit{soundCardOf(pages)};
    Card& card = Card::chosen(fit.card);
    const Shape shape = pages.shape;
    auto* const stream = static_cast<CUstream>(pages.stream);
    const std::size_t realEntries =
        pages.a.isComplex() || pages.b.isComplex() ? 0 : shape.pages * shape.columns * shape.outputs;
    std::array<unsigned long long, 4> counts{};
    const CardResults results(card, shape, realEntries * sizeof(double) + sizeof counts);
    auto* const countsOnCard = results.spare + realEntries * sizeof(double);
    const auto finish = [&] {
        if (realEntries > 0)
            card.launch({pagefit_utility_kernels, "takeRealParts"}, threadsFor(realEntries), stream,
                        results.arrays.x, realEntries, results.spare);
        card.call("clear memory", cudaDriver().clear, addressOf(countsOnCard), std::uint8_t{0}, sizeof counts,
                  stream);
        card.launch({pagefit_utility_kernels, "countStatuses"}, threadsFor(shape.pages, 1), stream,
                    results.arrays.status, shape.pages, countsOnCard);
        card.call("download results", cudaDriver().download, counts.data(), addressOf(countsOnCard),
                  sizeof counts, stream);
        card.wait(stream);
    };

    CardLimits limits = card.limits();
    limits.freeBytes = SIZE_MAX;
    Launcher launcher(card, limits, stream);
    if (!fitAsReal(launcher, limits, pages, results.arrays, progress))
        fitAsComplex(launcher, card, pages, results.arrays, progress);
    finish();
    if (const std::size_t undecided = counts[statusUndecided]; undecided > 0) {
        // Moving a page by itself costs about as much as moving the results of two thousand.
        if (undecided <= shape.pages / 2048)
            redoOneByOne(card, pages, results, progress);
        else
            redoTogether(card, pages, results, progress);
        finish();
        fit.counts.careful = undecided;
    }
    fit.memory = results.memory;
    fit.arrays = results.arrays;
    fit.realX = realEntries > 0 ? reinterpret_cast<const double*>(results.spare) : nullptr;
    fit.counts.rankDeficient = counts[static_cast<int>(PageStatus::RankDeficient)];
    fit.counts.nonFinite = counts[static_cast<int>(PageStatus::NonFinite)];
    fit.counts.failed = counts[static_cast<int>(PageStatus::Failed)];
    fit.counts.ok = shape.pages - fit.counts.rankDeficient - fit.counts.nonFinite - fit.counts.failed;
    return fit;
}

Pages borrowCardPages(const PageView& view)
{
    std::ignore = soundCardOf(view);
    Pages pages{.shape = view.shape, .view = view, .storedRoundoff = view.a.isSingle() ? 0x1p-24 : 0};
    pages.view->onCard = true;
    pages.pagesPerRead = Transfers::slotBytes / ((pages.aPerPage() + pages.bPerPage()) * sizeof(Complex)) + 1;
    pages.readPages = std::bind_front(fetchPages, view);
    return pages;
}

std::shared_ptr<void> copyToCard(int card, std::span<const std::byte> bytes)
{
    Card& chosen = Card::chosen(card);
    std::shared_ptr<void> memory = chosen.allocate(bytes.size());
    chosen.transfers().upload(std::array{Transfers::Copy{memory.get(), bytes.data(), bytes.size()}}, nullptr);
    chosen.wait();
    return memory;
}

void copyFromCard(const void* source, std::span<std::byte> target)
{
    Card::chosen(cardHolding(source))
        .transfers()
        .download(std::array{Transfers::Copy{target.data(), source, target.size()}}, nullptr);
}

} // namespace pagefit
