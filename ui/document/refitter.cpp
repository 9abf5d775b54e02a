#include "ui/document/refitter.h"

#include "compute/verify/solvers.h"
#include "ui/style/text.h"

namespace pagefit {

bool canSearchOutliers(Shape shape)
{
    return shape.rows >= shape.columns + 4;
}

Refitter::Refitter(const std::shared_ptr<const OpenDataset>& dataset)
    : m_dataset(dataset), m_runner({dataset, &dataset->input})
{
}

std::shared_ptr<Solution> Refitter::fit(Analysis analysis, bool plainly, const Progress& progress)
{
    if (plainly)
        analysis.options.outliers = OutlierMode::Off;
    auto solution = std::make_shared<Solution>(m_runner.run(std::move(analysis), progress), m_dataset);
    if (!solution->fit)
        return solution;
    solution->plainSeconds = solution->fit->seconds;
    const bool ownOnGpu =
        findSolver(solution->fit->solver).role == SolverRole::Own && !solution->fit->gpu.empty();
    solution->device = ownOnGpu ? toQString(solution->fit->gpu) : solverText(solution->fit->solver);
    // On a CPU the search takes as long as some twenty plain fits.
    constexpr double slowSeconds = 0.015;
    solution->preview = plainly && !ownOnGpu && solution->fit->seconds > slowSeconds;
    if (solution->preview || !plainly)
        solution->reduced.emplace(m_dataset->batch(), *solution->fit, m_dataset->axis, progress);
    return solution;
}

} // namespace pagefit
