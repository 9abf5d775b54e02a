#include "compute/base/errors.h"
#include "compute/solve/cuda/card_arrays.h"
#include "compute/solve/cuda/launcher.h"
#include "compute/solve/kernel/page_offsets.h"

#include <utility>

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
    // A fit waits for its check, which a capture does not allow. Asking does the capture no harm.
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    if (Card::chosen(card).tryTo(cudaDriver().isCapturing, static_cast<CUstream>(pages.stream), &capture) ==
            CUDA_ERROR_STREAM_CAPTURE_IMPLICIT ||
        capture != CU_STREAM_CAPTURE_STATUS_NONE)
        throw InputError("pagefit cannot be captured in a CUDA graph. Call it before or after the capture.");
    return card;
}

void queuePlainFit(Launcher& launcher, Card& card, const PageView& pages, const FitArrays& results,
                   const Progress& progress)
{
    const Shape shape = pages.shape;
    const std::size_t slice = CardInputs::pagesPerSlice(pages);
    CardInputs inputs(card, pages, {0, slice});
    const Plan plan = planFit(shape);
    for (std::size_t done = 0, first = 0; done < shape.pages; done = first + slice) {
        // Slices are alike, so that each takes the room of the one before. The last may overlap it.
        first = std::min(done, shape.pages - slice);
        if (done > 0) {
            card.wait(static_cast<CUstream>(pages.stream));
            progress.report("Fitting", static_cast<double>(done) / static_cast<double>(shape.pages));
            inputs.a = inputs.b = {};
            inputs = CardInputs(card, pages, {first, slice});
        }
        launcher.fit(shape, inputs.arrays, resultsFrom(plan, results, first), progress);
    }
    // The kernels read a converted copy until they end.
    if (inputs.a.size() + inputs.b.size() > 0)
        card.wait(static_cast<CUstream>(pages.stream));
}

/// Gives the undecided pages to the careful path.
void redoOnHost(Card& card, const PageView& view, const FitArrays& results, const Progress& progress)
{
    auto* const stream = static_cast<CUstream>(view.stream);
    const Pages pages = borrowCardPages(view);
    Buffer<std::uint8_t> status(view.shape.pages);
    card.transfers().download(std::array{copyOf(status.data(), results.status, status.size())}, stream);
    const std::size_t perPage = view.shape.columns * view.shape.outputs * results.xParts;
    Buffer<double> x;
    forEachUndecidedRun(pages, status, [&](PageRange run) {
        progress.report("Fitting", static_cast<double>(run.first) / static_cast<double>(status.size()));
        x.resize(run.count * perPage);
        double* const onCard = results.x + run.first * perPage;
        card.transfers().download(std::array{copyOf(x.data(), onCard, x.size())}, stream);
        withBlock(pages, run, [&](const PageBlock& block) {
            redoUndecidedPages(block,
                               {.x = x.data(), .status = &status[run.first], .xParts = results.xParts});
        });
        card.transfers().upload(std::array{copyOf(onCard, x.data(), x.size())}, stream);
    });
    card.transfers().upload(std::array{copyOf(results.status, status.data(), status.size())}, stream);
}

} // namespace

PlainFit fitOnCard(const PageView& pages, const Progress& progress)
{
    const int number = soundCardOf(pages);
    Card& card = Card::chosen(number);
    const Shape shape = pages.shape;
    auto* const stream = static_cast<CUstream>(pages.stream);
    const int parts = pages.a.isComplex() || pages.b.isComplex() ? 2 : 1;
    std::array<std::size_t, 4> counts{};
    PlainFit fit(card.allocateOn(stream, PlainFit::bytesFor(shape, parts) + sizeof counts), shape, parts);
    fit.card = number;
    auto* const countsOnCard = static_cast<std::byte*>(fit.memory.get()) + PlainFit::bytesFor(shape, parts);
    const auto finish = [&] {
        card.call("clear memory", cudaDriver().clear, addressOf(countsOnCard), std::uint8_t{0}, sizeof counts,
                  stream);
        card.launch({pagefit_utility_kernels, "countStatuses"}, threadsFor(shape.pages, 1), stream,
                    fit.arrays.status, shape.pages, countsOnCard);
        card.call("download results", cudaDriver().download, counts.data(), addressOf(countsOnCard),
                  sizeof counts, stream);
        card.wait(stream);
    };

    CardLimits limits = card.limits();
    limits.freeBytes = card.totalBytes() / 2;
    Launcher launcher(card, limits, stream);
    queuePlainFit(launcher, card, pages, fit.arrays, progress);
    finish();
    fit.counts.careful = counts[statusUndecided];
    if (fit.counts.careful > 0) {
        redoOnHost(card, pages, fit.arrays, progress);
        finish();
    }
    fit.count(counts, shape.pages);
    return fit;
}

Pages borrowCardPages(const PageView& pages)
{
    std::ignore = soundCardOf(pages);
    Pages borrowed{.shape = pages.shape, .view = pages, .storedRoundoff = pages.a.isSingle() ? 0x1p-24 : 0};
    borrowed.view->onCard = true;
    borrowed.pagesPerRead =
        Transfers::slotBytes / ((borrowed.aPerPage() + borrowed.bPerPage()) * sizeof(Complex)) + 1;
    borrowed.readPages = std::bind_front(fetchPages, pages, nullptr);
    return borrowed;
}

Pages fetchChosenPages(const PageView& pages, std::span<const std::size_t> chosen)
{
    Card& card = Card::chosen(cardHolding(pages.a.data));
    const DeviceArray<std::size_t> numbers(chosen.size(), card);
    card.transfers().upload(std::array{copyOf(numbers.data(), chosen.data(), chosen.size())},
                            static_cast<CUstream>(pages.stream));
    Pages fetched = makePages({pages.shape.rows, pages.shape.columns, pages.shape.outputs, chosen.size()});
    fetchPages(pages, numbers.data(), {0, chosen.size()}, fetched.a, fetched.b);
    return fetched;
}

std::vector<std::shared_ptr<void>> copyToCard(int card, std::span<const std::span<const std::byte>> arrays,
                                              void* stream)
{
    Card& chosen = Card::chosen(card);
    auto* const user = static_cast<CUstream>(stream);
    std::vector<std::shared_ptr<void>> memory;
    std::vector<Transfers::Copy> copies;
    for (const std::span<const std::byte> bytes : arrays)
        copies.push_back(
            {memory.emplace_back(chosen.allocateOn(user, bytes.size())).get(), bytes.data(), bytes.size()});
    chosen.wait(user);
    chosen.transfers().upload(copies, user);
    chosen.wait(user);
    return memory;
}

void fetchRealNumbers(const ForeignArray& numbers, void* stream, std::span<Buffer<double>> targets)
{
    std::size_t all = 0;
    for (const Buffer<double>& target : targets)
        all += target.size();
    if (all == 0)
        return;
    Card& card = Card::chosen(soundCardOf({{1, 1, 1, all}, numbers, numbers, true, stream}));
    // Enough for the transfers to overlap, and little beside any card's memory.
    const DeviceArray<double> room(std::min(all, 8 * Transfers::slotBytes / sizeof(double)), card);
    std::vector<Transfers::Copy> copies;
    std::size_t fetched = 0;
    std::size_t held = 0;
    for (Buffer<double>& target : targets)
        for (std::size_t done = 0; done < target.size();) {
            const std::size_t count = std::min(target.size() - done, room.size() - held);
            copies.push_back(copyOf(&target[done], room.data() + held, count));
            done += count;
            held += count;
            if (held < room.size() && fetched + held < all)
                continue;
            card.launch({pagefit_utility_kernels, "packNumbers"}, threadsFor(held),
                        static_cast<CUstream>(stream), numbers, fetched, held, room.data());
            card.transfers().download(std::exchange(copies, {}), static_cast<CUstream>(stream));
            fetched += std::exchange(held, 0);
        }
}

void copyFromCard(const void* source, std::span<std::byte> target)
{
    Card::chosen(cardHolding(source))
        .transfers()
        .download(std::array{Transfers::Copy{target.data(), source, target.size()}}, nullptr);
}

} // namespace pagefit
