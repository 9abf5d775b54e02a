#include "compute/solve/batch_driver.h"

#include "compute/base/stopwatch.h"
#include "compute/solve/cpu/cpu_solver.h"
#include "compute/solve/kernel/work.h"

namespace pagefit {

BatchDriver::BatchDriver(const Pages& batch, std::unique_ptr<Solver> solver)
    : m_batch(batch), m_solver(std::move(solver))
{
}

double BatchDriver::fit(RowFilter filter, const Progress& progress, Fit& fit)
{
    double seconds = m_solver->judgingSeconds();
    forEachFilteredBlock(filter, m_solver->pagesPerBlock(m_batch.shape), "Fitting", progress,
                         [&](const PageBlock& block) {
                             const Stopwatch stopwatch;
                             m_solver->fit(block, fit);
                             seconds += stopwatch.seconds();
                         });
    return seconds - m_solver->judgingSeconds();
}

void BatchDriver::search(RowFilter filter, const SearchRules& rules, const Progress& progress,
                         SearchResults& results)
{
    const std::unique_ptr<Solver> cpu = makeCpuSolver();
    auto* searcher = dynamic_cast<Searcher*>(m_solver.get());
    if (searcher == nullptr)
        searcher = dynamic_cast<Searcher*>(cpu.get());
    forEachFilteredBlock(filter, pagesForWork(searchWork(m_batch.shape), 8), "Searching for outliers",
                         progress, [&](const PageBlock& block) { searcher->search(block, rules, results); });
}

void BatchDriver::forEachFilteredBlock(RowFilter filter, std::size_t pages, std::string_view stage,
                                       const Progress& progress,
                                       const std::function<void(const PageBlock&)>& visit) const
{
    const auto filtered = [&](PageBlock block) {
        block.excluded = filter.excluded.empty() ? nullptr : filter.excluded.data();
        block.rejected = filter.rejected.empty() ? nullptr : &filter.rejected[block.first * block.shape.rows];
        if (!filter.weights.empty())
            block.weigh(filter.weights);
        visit(block);
    };
    const auto* own = dynamic_cast<const Searcher*>(m_solver.get());
    if (own != nullptr && own->hasPages())
        forEachSlice(wholeBlock(m_batch), pages, stage, progress, filtered);
    else
        forEachBlock(m_batch, pages, stage, progress, filtered);
}

} // namespace pagefit
