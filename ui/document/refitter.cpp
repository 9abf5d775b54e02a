#include "ui/document/refitter.h"

#include "compute/verify/solvers.h"
#include "ui/style/text.h"

namespace pagefit {

bool canSearchOutliers(Shape shape)
{
    return shape.rows >= shape.columns + 4;
}

Refitter::Refitter(std::shared_ptr<const OpenDataset> dataset, std::string solver)
    : m_dataset(std::move(dataset)), m_solver(std::move(solver))
{
}

std::shared_ptr<Solution> Refitter::fit(Analysis analysis, bool plainly, const Progress& progress)
{
    if (plainly)
        analysis.options.outliers = OutlierMode::Off;
    if (!m_fitter)
        m_fitter = std::make_unique<Fitter>(std::shared_ptr<const Batch>(m_dataset, &m_dataset->batch()),
                                            m_solver, Workload::Refits, Context{.solvers = solverTable()});
    auto solution = std::make_shared<Solution>();
    solution->dataset = m_dataset;
    solution->analysis = analysis;
    solution->fit = m_fitter->fit(analysis.options, progress);
    solution->plainSeconds = solution->fit.seconds;
    const bool ownOnGpu =
        findSolver(solution->fit.solver).role == SolverRole::Own && !solution->fit.gpu.empty();
    solution->device = ownOnGpu ? toQString(solution->fit.gpu) : solverText(solution->fit.solver);
    // On a CPU the search takes as long as some twenty plain fits.
    constexpr double slowSeconds = 0.015;
    solution->preview = plainly && !ownOnGpu && solution->fit.seconds > slowSeconds;
    if (solution->preview || !plainly)
        solution->reduced.emplace(m_dataset->batch(), solution->fit, m_dataset->axis, progress);
    return solution;
}

} // namespace pagefit
