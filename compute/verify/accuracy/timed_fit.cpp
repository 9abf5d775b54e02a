#include "compute/verify/accuracy/timed_fit.h"

#include "compute/pages/exclusion.h"
#include "compute/solve/batch_driver.h"

#include <fmt/core.h>

namespace pagefit {

Fit timedFit(const SolverEntry& solver, const Batch& batch, const std::set<std::size_t>& excludedRows,
             const Progress& progress)
{
    const std::vector<std::uint8_t> excluded = exclusionFlags(batch, excludedRows);
    // The first call of a GPU routine loads its code, which can take longer than the whole batch.
    if (solver.device == Device::Gpu && batch.shape.pages > 1)
        withBlock(batch, {0, 1}, [&](const PageBlock& page) {
            Fit unused = makeFit(page.shape);
            solver.make({page.shape, page.toeplitz}, {})->fit(page, unused);
        });
    Fit fit = makeFit(batch.shape);
    fit.solver = solver.name;
    fit.options.excludedRows = excludedRows;
    const std::string stage = fmt::format("Running {}", solver.name);
    const Progress named{[&](std::string_view, double fraction) { progress.report(stage, fraction); }};
    fit.seconds = BatchDriver(batch, solver.make(batch, {})).fit({excluded, {}}, named, fit);
    return fit;
}

} // namespace pagefit
