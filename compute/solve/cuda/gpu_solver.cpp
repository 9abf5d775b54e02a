#include "compute/solve/cuda/gpu_solver.h"

#include "compute/solve/check/careful.h"
#include "compute/solve/check/host_arrays.h"
#include "compute/solve/gpu.h"

#include <algorithm>
#include <utility>

namespace pagefit {
namespace {

/// X, its errors, relres and column norms; three more doubles; and room for two integers and the status.
std::size_t resultDoubles(Shape shape)
{
    return 3 * shape.columns * shape.outputs + shape.outputs + shape.columns + 5;
}

std::size_t inputValues(Shape shape)
{
    return shape.rows * (shape.columns + shape.outputs);
}

std::size_t roomFor(Shape shape, std::size_t freeBytes)
{
    const std::size_t searchBytes = shape.rows * (2 * sizeof(float) + 1) + 1;
    const std::size_t pageBytes =
        inputValues(shape) * sizeof(Complex) + resultDoubles(shape) * sizeof(double) + searchBytes;
    // The rest is left to the display, to other solvers and to overflowing workspaces.
    if (shape.pages * pageBytes <= freeBytes / 4 * 3)
        return shape.pages;
    constexpr std::size_t enoughToFillTheCard = std::size_t{512} << 20;
    return std::max<std::size_t>(std::min(freeBytes / 2, enoughToFillTheCard) / pageBytes, 1);
}

template <class T>
Transfers::Copy copyOf(T* target, const T* source, std::size_t count)
{
    return {target, source, count * sizeof(T)};
}

template <class T>
T* madeOnDemand(DeviceArray<T>& array, std::size_t count)
{
    if (array.size() == 0)
        array = DeviceArray<T>(count);
    return array.data();
}

template <class Visit>
void forEachRoomful(const PageBlock& block, std::size_t room, Visit visit)
{
    for (std::size_t first = 0; first < block.shape.pages; first += room)
        visit(block.slice({first, std::min(room, block.shape.pages - first)}));
}

} // namespace

GpuSolver::GpuSolver(Shape shape, std::size_t freeBytes)
    : m_shape(shape), m_room(roomFor(shape, freeBytes)), m_resident(holdsWholeBatch() ? shape.pages : 0),
      m_inputs(m_room * inputValues(shape)), m_results(m_room * resultDoubles(shape))
{
    checkCuda(cudaStreamCreateWithFlags(&m_launch.stream, cudaStreamNonBlocking), "create a stream");
}

GpuSolver::~GpuSolver()
{
    cudaStreamSynchronize(m_launch.stream);
    cudaStreamDestroy(m_launch.stream);
}

void GpuSolver::fit(const PageBlock& block, Fit& fit)
{
    const Plan plan = planFit(m_shape);
    forEachRoomful(block, m_room, [&](const PageBlock& part) {
        const FitArrays from =
            resultsAt(uploadAndLaunch(part, [&](const PageArrays& pages, std::size_t place) {
                launchFit(plan, pages, resultsAt(place), m_launch);
            }));
        const FitArrays to = fitArrays(fit, part.first);
        const std::size_t pages = part.shape.pages;
        const std::size_t entries = fit.entry(pages, 0, 0);
        Transfers::instance().download(
            std::array{
                copyOf(to.x, from.x, 2 * entries), copyOf(to.standardError, from.standardError, entries),
                copyOf(to.relres, from.relres, pages * m_shape.outputs),
                copyOf(to.columnNorm, from.columnNorm, pages * m_shape.columns),
                copyOf(to.cond, from.cond, pages), copyOf(to.backwardError, from.backwardError, pages),
                copyOf(to.errorBound, from.errorBound, pages), copyOf(to.rank, from.rank, pages),
                copyOf(to.dominantRow, from.dominantRow, pages), copyOf(to.status, from.status, pages)},
            m_launch.stream);
    });
    redoFailedPages(block, fit);
}

void GpuSolver::search(const PageBlock& block, const SearchRules& rules, SearchResults& results)
{
    const Plan plan = planSearch(m_shape);
    double* limits = madeOnDemand(m_rules, rules.limits.size() + m_shape.rows);
    double* rowScale = limits + rules.limits.size();
    Transfers::instance().upload(std::array{copyOf(limits, rules.limits.data(), rules.limits.size()),
                                            copyOf(rowScale, rules.rowScale.data(), rules.rowScale.size())},
                                 m_launch.stream);
    const std::size_t allCells = m_room * m_shape.rows;
    m_search = {.limits = limits,
                .rowScale = rules.rowScale.empty() ? nullptr : rowScale,
                .cutoff = rules.cutoff,
                .score = madeOnDemand(m_scores, 2 * allCells),
                .level = m_scores.data() + allCells,
                .outlier = madeOnDemand(m_marks, allCells),
                .verdict = madeOnDemand(m_verdicts, m_room)};

    forEachRoomful(block, m_room, [&](const PageBlock& part) {
        const SearchArrays from =
            findingsAt(uploadAndLaunch(part, [&](const PageArrays& pages, std::size_t place) {
                launchSearch(plan, pages, findingsAt(place), m_launch);
            }));
        const SearchArrays to = searchArrays(rules, results, part);
        const std::size_t cells = part.shape.pages * m_shape.rows;
        Transfers::instance().download(std::array{copyOf(to.score, from.score, cells),
                                                  copyOf(to.level, from.level, cells),
                                                  copyOf(to.outlier, from.outlier, cells),
                                                  copyOf(to.verdict, from.verdict, part.shape.pages)},
                                       m_launch.stream);
    });
}

std::size_t GpuSolver::uploadAndLaunch(const PageBlock& block, const Launch& launch)
{
    Transfers& transfers = Transfers::instance();
    const std::size_t rows = m_shape.rows;
    const std::size_t count = block.shape.pages;
    const std::size_t place = holdsWholeBatch() ? block.first : 0;
    if (block.excluded != nullptr)
        transfers.upload(std::array{copyOf(madeOnDemand(m_excluded, rows), block.excluded, rows)},
                         m_launch.stream);
    if (block.rejected != nullptr)
        transfers.upload(std::array{copyOf(madeOnDemand(m_marks, m_room * rows) + place * rows,
                                           block.rejected, count * rows)},
                         m_launch.stream);

    if (block.weights != nullptr)
        transfers.upload(std::array{copyOf(madeOnDemand(m_weights, m_room * rows), block.weights,
                                           rows + (count - 1) * block.weightStep)},
                         m_launch.stream);

    const auto resident =
        holdsWholeBatch() ? std::span(m_resident).subspan(place, count) : std::span<std::uint8_t>();
    const bool missing = resident.empty() || std::ranges::count(resident, 0) > 0;
    // A part must have enough pages to fill the card.
    const std::size_t perPart = 2 * Transfers::slotBytes / (inputValues(m_shape) * sizeof(Complex));
    const std::size_t step = missing ? std::max<std::size_t>(perPart, 512) : count;
    for (std::size_t first = 0; first < count; first += step) {
        PageBlock part = block.slice({first, std::min(step, count - first)});
        const Batch copy = missing && !part.isPacked() ? denseCopy({part.shape, 0, part.a, part.b}) : Batch();
        if (!copy.a.empty())
            part = wholeBlock(copy);
        PageArrays pages = pagesAt({place + first, part.shape.pages});
        if (missing)
            transfers.upload(std::array{copyOf(m_inputs.data() + (place + first) * part.aPerPage(),
                                               part.a.first, pages.pages * part.aPerPage()),
                                        copyOf(m_inputs.data() + m_room * part.aPerPage() +
                                                   (place + first) * part.bPerPage(),
                                               part.b.first, pages.pages * part.bPerPage())},
                             m_launch.stream);
        pages.excluded = block.excluded != nullptr ? m_excluded.data() : nullptr;
        pages.rejected = block.rejected != nullptr ? m_marks.data() + (place + first) * rows : nullptr;
        pages.weightStep = static_cast<int>(block.weightStep);
        pages.weights = block.weights != nullptr ? m_weights.data() + first * block.weightStep : nullptr;
        launch(pages, place + first);
    }
    std::ranges::fill(resident, 1);
    return place;
}

PageArrays GpuSolver::pagesAt(PageRange places) const
{
    const std::size_t rows = m_shape.rows;
    const Complex* a = m_inputs.data() + places.first * rows * m_shape.columns;
    const Complex* b = m_inputs.data() + rows * (m_room * m_shape.columns + places.first * m_shape.outputs);
    const auto packed = [&](const Complex* first, std::size_t columns) {
        const auto step = static_cast<std::ptrdiff_t>(2 * rows);
        return MatrixArray{reinterpret_cast<const double*>(first),
                           static_cast<std::ptrdiff_t>(columns) * step, step};
    };
    return {places.count, packed(a, m_shape.columns), packed(b, m_shape.outputs)};
}

FitArrays GpuSolver::resultsAt(std::size_t place) const
{
    double* next = m_results.data();
    const auto take = [&](std::size_t perPage) {
        return std::exchange(next, next + m_room * perPage) + place * perPage;
    };
    const std::size_t entries = m_shape.columns * m_shape.outputs;
    FitArrays arrays{take(2 * entries), take(entries), take(m_shape.outputs), take(1),
                     take(1),           take(1),       take(m_shape.columns)};
    arrays.rank = reinterpret_cast<std::int32_t*>(next) + place;
    arrays.dominantRow = arrays.rank + m_room;
    arrays.status = reinterpret_cast<std::uint8_t*>(next + m_room) + place;
    return arrays;
}

SearchArrays GpuSolver::findingsAt(std::size_t place) const
{
    SearchArrays arrays = m_search;
    arrays.score += place * m_shape.rows;
    arrays.level += place * m_shape.rows;
    arrays.outlier += place * m_shape.rows;
    arrays.verdict += place;
    return arrays;
}

void GpuSolver::wait() const
{
    checkCuda(cudaStreamSynchronize(m_launch.stream), "run a kernel");
}

void GpuSolver::repeatFit()
{
    launchFit(planFit(m_shape), pagesAt({0, m_room}), resultsAt(0), m_launch);
    wait();
}

void GpuSolver::repeatRobustFit()
{
    PageArrays pages = pagesAt({0, m_room});
    launchFit(planFit(m_shape), pages, resultsAt(0), m_launch);
    launchSearch(planSearch(m_shape), pages, m_search, m_launch);
    pages.rejected = m_marks.data();
    launchFit(planFit(m_shape), pages, resultsAt(0), m_launch);
    wait();
}

void GpuSolver::readInputs()
{
    launchPlainRead(m_inputs.data(), m_inputs.bytes(), reinterpret_cast<unsigned*>(m_results.data()),
                    m_launch.stream);
    wait();
}

std::size_t freeGpuBytes()
{
    std::size_t free = 0;
    std::size_t total = 0;
    checkCuda(cudaMemGetInfo(&free, &total), "query the card's memory");
    return free;
}

std::unique_ptr<Solver> makeGpuSolver(const Batch& batch, CardChoice /*card*/)
{
    return makeGpuSolverWithin(batch.shape, freeGpuBytes());
}

std::unique_ptr<Solver> makeGpuSolverWithin(Shape shape, std::size_t bytes)
{
    return std::make_unique<GpuSolver>(shape, bytes);
}

} // namespace pagefit
