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

std::shared_ptr<Solution> Refitter::fit(const Analysis& analysis, const Progress& progress)
{
    if (!m_fitter)
        m_fitter = std::make_unique<Fitter>(std::shared_ptr<const Batch>(m_dataset, &m_dataset->batch()),
                                            m_solver, Workload::Refits, Context{.solvers = solverTable()});
    auto solution = std::make_shared<Solution>();
    solution->dataset = m_dataset;
    solution->analysis = analysis;
    solution->fit = m_fitter->fit(analysis.options, progress);
    solution->plainSeconds = solution->fit.seconds;
    solution->device = findSolver(solution->fit.solver).role == SolverRole::Own && !solution->fit.gpu.empty()
                           ? toQString(solution->fit.gpu)
                           : solverText(solution->fit.solver);
    return solution;
}

std::shared_ptr<Solution> Refitter::fitPlainly(const Analysis& analysis, const Progress& progress)
{
    Analysis plain = analysis;
    plain.options.outliers = OutlierMode::Off;
    auto solution = fit(plain, progress);
    // On a CPU the search takes as long as some twenty plain fits.
    constexpr double slowSeconds = 0.015;
    const bool own = findSolver(solution->fit.solver).role == SolverRole::Own;
    solution->preview = (solution->fit.gpu.empty() || !own) && solution->fit.seconds > slowSeconds;
    if (solution->preview)
        solution->reduced.emplace(m_dataset->batch(), solution->fit, m_dataset->axis, progress);
    return solution;
}

std::shared_ptr<Solution> Refitter::fitFully(const Analysis& analysis, const Progress& progress)
{
    auto solution = fit(analysis, progress);
    solution->reduced.emplace(m_dataset->batch(), solution->fit, m_dataset->axis, progress);
    return solution;
}

} // namespace pagefit
