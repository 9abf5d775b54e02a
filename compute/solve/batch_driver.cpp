#include "compute/solve/batch_driver.h"

#include "compute/base/parallel.h"
#include "compute/base/stopwatch.h"
#include "compute/solve/cpu/cpu_solver.h"
#include "compute/solve/kernel/plan.h"

namespace pagefit {

double workPerPage(const Batch& batch)
{
    const Shape shape = batch.shape;
    return batch.toeplitz ? 8 * static_cast<double>(shape.rows * shape.rows * (1 + shape.outputs))
                          : fitWork(shape);
}

BatchDriver::BatchDriver(const Batch& batch, std::unique_ptr<Solver> solver)
    : m_batch(batch), m_solver(std::move(solver))
{
}

double BatchDriver::fit(RowFilter filter, const Progress& progress, Fit& fit)
{
    double seconds = m_solver->judgingSeconds();
    forEachFilteredBlock(filter, workPerPage(m_batch), "Fitting", progress, [&](const PageBlock& block) {
        const Stopwatch stopwatch;
        m_solver->fit(block, fit);
        seconds += stopwatch.seconds();
    });
    return seconds - m_solver->judgingSeconds();
}

void BatchDriver::search(RowFilter filter, const SearchRules& rules, const Progress& progress,
                         SearchResults& results)
{
    const std::unique_ptr<Solver> cpu = makeCpuSolver(m_batch.shape);
    auto* searcher = dynamic_cast<Searcher*>(m_solver.get());
    if (searcher == nullptr)
        searcher = dynamic_cast<Searcher*>(cpu.get());
    forEachFilteredBlock(filter, searchWork(m_batch.shape), "Searching for outliers", progress,
                         [&](const PageBlock& block) { searcher->search(block, rules, results); });
}

void BatchDriver::forEachFilteredBlock(RowFilter filter, double work, std::string_view stage,
                                       const Progress& progress,
                                       const std::function<void(const PageBlock&)>& visit) const
{
    // About a tenth of a second on two cores or on a small GPU, far below any display's watchdog.
    constexpr double workPerBlock = 4e9;
    const std::size_t pages = std::max(static_cast<std::size_t>(workPerBlock / work), 8 * threadCount());
    forEachBlock(m_batch, pages, stage, progress, [&](PageBlock block) {
        block.excluded = filter.excluded.empty() ? nullptr : filter.excluded.data();
        block.rejected = filter.rejected.empty() ? nullptr : &filter.rejected[block.first * block.shape.rows];
        visit(block);
    });
}

} // namespace pagefit
