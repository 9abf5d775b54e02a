#include "compute/solve/cuda/gpu_solver.h"

#include "compute/base/parallel.h"
#include "compute/solve/check/careful.h"
#include "compute/solve/check/host_arrays.h"
#include "compute/solve/kernel/page_offsets.h"

#include <algorithm>

namespace pagefit {
namespace {

Shape roomFor(const PageBlock& block, std::size_t freeBytes)
{
    Shape shape = block.shape;
    const std::size_t inputBytes = layoutOnCard(block.a, shape.rows, shape.columns).pageStep +
                                   layoutOnCard(block.b, shape.rows, shape.outputs).pageStep;
    const std::size_t rowBytes = 2 * sizeof(float) + 1 + sizeof(double); // scores, marks and weights
    const std::size_t pageBytes = inputBytes + CardResults::bytesPerPage(shape) + shape.rows * rowBytes + 1;
    constexpr std::size_t enoughToFillTheCard = std::size_t{512} << 20;
    // The rest is left to the display, to other solvers and to overflowing workspaces.
    if (shape.pages * pageBytes > freeBytes / 4 * 3)
        shape.pages = std::max<std::size_t>(std::min(freeBytes / 2, enoughToFillTheCard) / pageBytes, 1);
    return shape;
}

std::shared_ptr<CUstream_st> streamFor(Card& card, const std::optional<PageView>& borrowed)
{
    if (borrowed)
        return {std::shared_ptr<void>(), static_cast<CUstream>(borrowed->stream)};
    CUstream stream = nullptr;
    card.call("create a stream", cudaDriver().createStream, &stream, CU_STREAM_NON_BLOCKING);
    return {stream, [&card](CUstream done) { card.tryTo(cudaDriver().destroyStream, done); }};
}

/// The matrices as the card holds them in `layout`: where they lie, or else in `room`.
const void* backToBack(const Matrices& side, const Matrices& layout, Shape shape, std::size_t columns,
                       Buffer<Complex>& room)
{
    if (side.element == layout.element && side.pageStep == layout.pageStep &&
        (side.rowStep == layout.rowStep || shape.rows == 1) &&
        (side.columnStep == layout.columnStep || columns == 1))
        return side.first;
    room.resize(shape.pages * shape.rows * columns);
    parallelFor(shape.pages, 4096 / (shape.rows * columns), [&](std::size_t begin, std::size_t end) {
        for (std::size_t column = begin * columns; column < end * columns; ++column)
            for (std::size_t row = 0; row < shape.rows; ++row)
                room[column * shape.rows + row] = side(column / columns, row, column % columns);
    });
    return room.data();
}

} // namespace

GpuSolver::GpuSolver(const Pages& batch, Card& card, const CardLimits& limits)
    : m_card(card), m_borrowed(batch.onCard() ? batch.view : std::nullopt), m_pages(batch.shape.pages),
      m_room(m_borrowed ? batch.shape : roomFor(wholeBlock(batch), limits.freeBytes)),
      m_resident(holdsWholeBatch() && !m_borrowed ? m_pages : 0), m_stream(streamFor(card, m_borrowed)),
      m_inputs(m_borrowed ? CardInputs(card, *m_borrowed)
                          : CardInputs(card, wholeBlock(batch), m_room.pages)),
      m_results(card, m_room), m_launcher(card, limits, stream())
{
}

void GpuSolver::fit(const PageBlock& block, Fit& fit)
{
    const Plan plan = planFit(m_room);
    if (block.first == 0)
        m_launcher.forgetFactor();
    forEachSlice(block, m_room.pages, {}, {}, [&](const PageBlock& part) {
        const std::size_t first =
            uploadAndLaunch(plan, part, [&](const PageArrays& pages, std::size_t place) {
                m_launcher.fit(m_room, pages, resultsFrom(plan, m_results.arrays, place));
            });
        m_card.transfers().download(m_results.copiesTo(fit, {part.first, part.shape.pages}, first), stream());
    });
    if (m_borrowed)
        redoFailedPages(borrowCardPages(*m_borrowed), block, fit);
    else
        redoFailedPages(block, fit);
}

void GpuSolver::search(const PageBlock& block, const SearchRules& rules, SearchResults& results)
{
    const Plan plan = planSearch(m_room);
    double* limits = m_rules.growTo(rules.limits.size() + m_room.rows, m_card);
    double* rowScale = limits + rules.limits.size();
    m_card.transfers().upload(std::array{copyOf(limits, rules.limits.data(), rules.limits.size()),
                                         copyOf(rowScale, rules.rowScale.data(), rules.rowScale.size())},
                              stream());
    const std::size_t allCells = m_room.pages * m_room.rows;
    m_search = {.limits = limits,
                .rowScale = rules.rowScale.empty() ? nullptr : rowScale,
                .cutoff = rules.cutoff,
                .score = m_scores.growTo(2 * allCells, m_card),
                .level = m_scores.data() + allCells,
                .outlier = m_marks.growTo(allCells, m_card),
                .verdict = m_verdicts.growTo(m_room.pages, m_card)};

    forEachSlice(block, m_room.pages, {}, {}, [&](const PageBlock& part) {
        const std::size_t first =
            uploadAndLaunch(plan, part, [&](const PageArrays& pages, std::size_t place) {
                m_launcher.search(plan, pages, resultsFrom(plan, m_search, place));
            });
        const SearchArrays from = resultsFrom(plan, m_search, first);
        const SearchArrays to = searchArrays(rules, results, part);
        const std::size_t cells = part.shape.pages * m_room.rows;
        m_card.transfers().download(std::array{copyOf(to.score, from.score, cells),
                                               copyOf(to.level, from.level, cells),
                                               copyOf(to.outlier, from.outlier, cells),
                                               copyOf(to.verdict, from.verdict, part.shape.pages)},
                                    stream());
    });
}

std::size_t GpuSolver::uploadAndLaunch(const Plan& plan, const PageBlock& block, const Launch& launch)
{
    const std::size_t rows = m_room.rows;
    const std::size_t count = block.shape.pages;
    const std::size_t place = holdsWholeBatch() ? block.first : 0;
    const auto onCard = [&]<class T>(const T* values, std::size_t used, DeviceArray<T>& room,
                                     std::size_t size) -> const T* {
        if (values == nullptr)
            return nullptr;
        m_card.transfers().upload(std::array{copyOf(room.growTo(size, m_card), values, used)}, stream());
        return room.data();
    };
    PageArrays pages = pagesFrom(plan, m_inputs.arrays, place);
    pages.excluded = onCard(block.excluded, rows, m_excluded, rows);
    pages.rejected = onCard(block.rejected, count * rows, m_marks, m_room.pages * rows);
    const std::size_t weights = rows + (count - 1) * block.weightStep;
    pages.weights = onCard(block.weights, weights, m_weights, weights);
    pages.weightStep = static_cast<int>(block.weightStep);

    const auto resident =
        m_resident.empty() ? std::span<std::uint8_t>() : std::span(m_resident).subspan(place, count);
    const bool missing =
        !m_borrowed && (resident.empty() || std::ranges::find(resident, 0) != resident.end());
    // A part must have enough pages to fill the card.
    const std::size_t perPart =
        2 * Transfers::slotBytes / std::max<std::size_t>(pages.a.pageStep + pages.b.pageStep, 1);
    const std::size_t step = missing ? std::max<std::size_t>(perPart, 512) : count;
    for (std::size_t first = 0; first < count; first += step) {
        PageArrays part = pagesFrom(plan, pages, first);
        part.pages = std::min(step, count - first);
        if (missing)
            upload(block.slice({first, part.pages}), place + first);
        launch(part, place + first);
    }
    std::ranges::fill(resident, 1);
    return place;
}

void GpuSolver::upload(const PageBlock& part, std::size_t place)
{
    const auto copyOfSide = [&](const Matrices& side, const Matrices& layout, std::size_t columns,
                                Buffer<Complex>& room) {
        Shape shape = part.shape;
        shape.pages = layout.pageStep != 0 ? shape.pages : m_anyUploaded ? 0 : 1;
        return Transfers::Copy{const_cast<char*>(layout.at(place, 0, 0)),
                               backToBack(side, layout, shape, columns, room),
                               shape.pages * shape.rows * columns * bytesOf(layout.element)};
    };
    Buffer<Complex> a;
    Buffer<Complex> b;
    m_card.transfers().upload(std::array{copyOfSide(part.a, m_inputs.arrays.a, part.shape.columns, a),
                                         copyOfSide(part.b, m_inputs.arrays.b, part.shape.outputs, b)},
                              stream());
    m_anyUploaded = true;
}

void GpuSolver::repeatFit()
{
    m_launcher.forgetFactor();
    m_launcher.fit(m_room, m_inputs.arrays, m_results.arrays);
    m_card.wait(stream());
}

void GpuSolver::repeatRobustFit()
{
    PageArrays pages = m_inputs.arrays;
    m_launcher.fit(m_room, pages, m_results.arrays);
    m_launcher.search(planSearch(m_room), pages, m_search);
    pages.rejected = m_marks.data();
    m_launcher.fit(m_room, pages, m_results.arrays);
    m_card.wait(stream());
}

void GpuSolver::readInputs()
{
    const std::size_t ofA = m_inputs.a.size() / sizeof(Complex);
    const std::size_t count = ofA + m_inputs.b.size() / sizeof(Complex);
    m_card.launch({pagefit_utility_kernels, "plainRead"}, threadsFor(count), stream(), m_inputs.a.data(), ofA,
                  m_inputs.b.data(), count, m_results.arrays.rank);
    m_card.wait(stream());
}

std::unique_ptr<Solver> makeGpuSolver(const Pages& batch, CardChoice card)
{
    Card& chosen = Card::chosen(batch.onCard() ? cardHolding(batch.view->a.data) : card);
    CardLimits limits = chosen.limits();
    // Small pages that lie on the card need next to no room, and asking takes as long as their fit.
    const bool needsRoom = !batch.onCard() || planFit(batch.shape).family != KernelFamily::SmallFit;
    limits.freeBytes = needsRoom ? chosen.freeBytes() : chosen.totalBytes() / 2;
    return std::make_unique<GpuSolver>(batch, chosen, limits);
}

std::unique_ptr<Solver> makeGpuSolverWithin(const Pages& batch, const CardLimits& limits)
{
    return std::make_unique<GpuSolver>(batch, Card::chosen(), limits);
}

} // namespace pagefit
