#include "compute/verify/accuracy/timed_fit.h"

#include "compute/base/parallel.h"
#include "compute/base/stopwatch.h"
#include "compute/pages/exclusion.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {
namespace {

/// Few enough pages that Cancel answers within about a second.
std::size_t pagesPerTimedBlock(const SolverEntry& solver, const Batch& batch)
{
    const auto [m, n, k, pages] = batch.shape;
    const bool recursive = batch.toeplitz && !solver.suppliesOnlyX;
    const std::size_t products = 64 + m * n * (recursive ? 3 * k : n + k);
    const std::size_t perThread = solver.name == "reference" ? 10'000'000
                                  : recursive                ? 1'000'000'000
                                                             : 100'000'000;
    return threadCount() * std::max<std::size_t>(perThread / products, 1);
}

/// The first call of a GPU routine loads its code, which can take longer than the whole batch.
void warmUp(const SolverEntry& solver, const PageBlock& block)
{
    PageBlock page = block.slice({0, 1});
    page.first = 0;
    Fit unused = makeFit(page.shape, page.toeplitz);
    solver.make(page.shape)->fit(page, unused);
}

} // namespace

Fit timedFit(const SolverEntry& solver, const Batch& batch, const std::set<std::size_t>& excludedRows,
             const Progress& progress)
{
    const std::vector<std::uint8_t> excluded = exclusionFlags(batch, excludedRows);
    Fit fit = makeFit(batch.shape, batch.toeplitz);
    fit.solver = solver.name;
    fit.options.excludedRows = excludedRows;

    const auto running = solver.make(batch.shape);
    const std::string stage = fmt::format("Running {}", solver.name);
    forEachBlock(batch, pagesPerTimedBlock(solver, batch), stage, progress, [&](PageBlock block) {
        block.excluded = excludedRows.empty() ? nullptr : excluded.data();
        if (block.first == 0 && solver.name != "reference" && batch.shape.pages > 1)
            warmUp(solver, block);
        const Stopwatch stopwatch;
        running->fit(block, fit);
        fit.seconds += stopwatch.seconds();
    });
    fit.seconds -= running->judgingSeconds();
    return fit;
}

} // namespace pagefit
