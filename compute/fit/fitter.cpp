#include "compute/fit/fitter.h"

#include "compute/base/errors.h"
#include "compute/base/stopwatch.h"
#include "compute/findings/diagnose.h"
#include "compute/findings/residuals.h"
#include "compute/fit/estimator.h"
#include "compute/solve/check/careful.h"
#include "compute/solve/solver_choice.h"
#include "compute/solve/solver_table.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {
namespace {

void summarise(const Batch& batch, Fit& fit)
{
    const auto withStatus = [&](PageStatus status) {
        return static_cast<std::size_t>(std::ranges::count(fit.status, status));
    };
    PageCounts& counts = fit.summary.counts;
    counts.ok = withStatus(PageStatus::Ok);
    counts.rankDeficient = withStatus(PageStatus::RankDeficient);
    counts.nonFinite = withStatus(PageStatus::NonFinite);
    counts.failed = withStatus(PageStatus::Failed);
    counts.unexcited = static_cast<std::size_t>(std::ranges::count(fit.excited, 0));
    fit.summary.relres = residualStatistics(fit, PageCover::Excited);
    fit.summary.findings = diagnose(batch, fit);
}

std::unique_ptr<Estimator> estimatorFor(const Batch& batch)
{
    return batch.makeEstimator ? batch.makeEstimator(batch) : std::make_unique<LeastSquares>(batch);
}

/// Hands out an X from elsewhere as its own answer.
class GivenAnswer : public Solver {
public:
    explicit GivenAnswer(std::span<const Complex> x) : m_x(x) {}

    void fit(const PageBlock& block, Fit& fit) override
    {
        const std::size_t first = fit.entry(block.first, 0, 0);
        std::ranges::copy(m_x.subspan(first, fit.entry(block.shape.pages, 0, 0)), &fit.x[first]);
        judgePages(block, Precision::Double, fit);
    }

private:
    std::span<const Complex> m_x;
};

} // namespace

struct Fitter::State {
    std::shared_ptr<const Batch> batch;
    std::string asked;
    Workload workload;
    SolverChoice choice;
    std::unique_ptr<Estimator> estimator;

    [[nodiscard]] Fit fit(const FitOptions& options, const Progress& progress)
    {
        Fit result = estimator->fit(
            [&](const Batch& pages) { return findSolver(choice.name).make(pages.shape); }, options, progress);
        summarise(*batch, result);
        result.solver = choice.name;
        result.solverNote = choice.note;
        return result;
    }

    [[nodiscard]] Fit fitOrFallBack(const FitOptions& options, const Progress& progress)
    {
        try {
            return fit(options, progress);
        } catch (const InputError&) {
            throw;
        } catch (const std::runtime_error& failure) {
            if (asked != "auto" || choice.name == cpuSolverName(*batch))
                throw;
            estimator = estimatorFor(*batch);
            choice = {cpuSolverName(*batch), fmt::format("the GPU failed ({})", failure.what())};
            return fit(options, progress);
        }
    }
};

Fitter::Fitter(std::shared_ptr<const Batch> batch, const std::string& solver, Workload workload)
    : m_state(std::make_unique<State>())
{
    m_state->batch = std::move(batch);
    m_state->asked = solver;
    m_state->workload = workload;
    m_state->estimator = estimatorFor(*m_state->batch);
    // For a single fit, "auto" must first know whether outliers are sought.
    if (solver != "auto" || workload == Workload::Refits)
        m_state->choice = chooseSolver(solver, m_state->estimator->typicalPages(), workload, true);
}

Fitter::~Fitter() = default;

Fit Fitter::fit(const FitOptions& options, const Progress& progress)
{
    State& state = *m_state;
    const Stopwatch stopwatch;
    if (state.choice.name.empty())
        state.choice = chooseSolver(state.asked, state.estimator->typicalPages(), state.workload,
                                    options.outliers != OutlierMode::Off);
    Fit fit = state.fitOrFallBack(options, progress);
    fit.seconds = stopwatch.seconds();
    return fit;
}

Fit judgeAnswer(const Batch& batch, std::span<const Complex> x, const FitOptions& options,
                const Progress& progress)
{
    if (batch.makeEstimator)
        throw InputError("An X from elsewhere is judged as a plain least-squares fit, which this is not. Use "
                         "segments, periods or hits, and no reference.");
    if (x.size() != batch.shape.pages * batch.shape.columns * batch.shape.outputs)
        throw std::invalid_argument("The X to be judged does not have the batch's shape.");
    const Stopwatch stopwatch;
    Fit fit = LeastSquares(batch).fit([&](const Batch&) { return std::make_unique<GivenAnswer>(x); },
                                      {OutlierMode::Off, options.excludedRows, options.band}, progress);
    summarise(batch, fit);
    fit.solver = "audit";
    fit.seconds = stopwatch.seconds();
    return fit;
}

} // namespace pagefit
