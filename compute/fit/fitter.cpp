#include "compute/fit/fitter.h"

#include "compute/base/errors.h"
#include "compute/base/stopwatch.h"
#include "compute/findings/summarise.h"
#include "compute/fit/closed_loop.h"
#include "compute/fit/excited.h"
#include "compute/fit/find_outliers.h"
#include "compute/pages/exclusion.h"
#include "compute/solve/batch_driver.h"
#include "compute/solve/check/careful.h"
#include "compute/solve/solver_choice.h"
#include "compute/solve/solver_table.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {
namespace {

Fit startFit(const Batch& batch, const FitOptions& options)
{
    Fit fit = makeFit(batch.shape, batch.toeplitz);
    fit.options = options;
    return fit;
}

std::vector<std::uint8_t> excitedPages(const Batch& batch, const Fit& plain)
{
    if (!plain.options.band)
        return findExcitedPages(plain);
    const Band band = *plain.options.band;
    std::vector<std::uint8_t> inside = pagesInBand(batch.axis, band);
    if (std::ranges::count(inside, 1) == 0)
        throw InputError(fmt::format("No page lies in the band from {} to {}. The axis runs from {} to {}.",
                                     band.low, band.high, std::ranges::min(batch.axis),
                                     std::ranges::max(batch.axis)));
    return inside;
}

void finishFit(const Batch& batch, Fit& fit)
{
    if (batch.errorWidening != 1)
        for (double& error : fit.standardError)
            error *= batch.errorWidening;
    summarise(batch, fit);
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
    std::optional<Batch> onReference;
    SolverChoice choice;
    std::optional<BatchDriver> driver;

    /// The pages that are fitted first, and searched.
    [[nodiscard]] const Batch& firstPages() const { return onReference ? *onReference : *batch; }

    [[nodiscard]] std::unique_ptr<Solver> solverFor(const Batch& pages) const
    {
        return findSolver(choice.name).make(pages.shape);
    }

    [[nodiscard]] Fit fit(const FitOptions& options, const Progress& progress)
    {
        const std::vector<std::uint8_t> excluded = exclusionFlags(*batch, options.excludedRows);
        RowFilter filter{excluded, {}};
        if (!driver)
            driver.emplace(firstPages(), solverFor(firstPages()));

        Fit result = startFit(*batch, options);
        Fit reference = onReference ? startFit(*onReference, options) : Fit();
        Fit& first = onReference ? reference : result;
        result.solverSeconds = driver->fit(filter, progress, first);
        result.excited = excitedPages(*batch, first);

        if (options.outliers != OutlierMode::Off)
            findOutliers(
                first.shape,
                [&](const SearchRules& rules, SearchResults& found) {
                    driver->search(filter, rules, progress, found);
                },
                result);
        if (options.outliers == OutlierMode::Reject && result.summary.counts.outliers > 0) {
            filter.rejected = result.outlier;
            driver->fit(filter, progress, first);
        }
        if (onReference) {
            const Batch explained = explainedPages(*batch, reference);
            result.solverSeconds +=
                BatchDriver(explained, solverFor(explained)).fit(filter, progress, result);
            finishClosedLoop(*batch, explained, reference, result);
        }
        finishFit(*batch, result);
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
            driver.reset();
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
    if (m_state->batch->references > 0)
        m_state->onReference = referencePages(*m_state->batch);
    // For a single fit, "auto" must first know whether outliers are sought.
    if (solver != "auto" || workload == Workload::Refits)
        m_state->choice = chooseSolver(solver, m_state->firstPages(), workload, true);
}

Fitter::~Fitter() = default;

Fit Fitter::fit(const FitOptions& options, const Progress& progress)
{
    State& state = *m_state;
    const Stopwatch stopwatch;
    if (state.choice.name.empty())
        state.choice = chooseSolver(state.asked, state.firstPages(), state.workload,
                                    options.outliers != OutlierMode::Off);
    Fit fit = state.fitOrFallBack(options, progress);
    fit.seconds = stopwatch.seconds();
    return fit;
}

Fit judgeAnswer(const Batch& batch, std::span<const Complex> x, const FitOptions& options,
                const Progress& progress)
{
    if (batch.references > 0)
        throw InputError(
            "An X from elsewhere is judged as a plain least-squares fit. Leave out the reference.");
    const Stopwatch stopwatch;
    const std::vector<std::uint8_t> excluded = exclusionFlags(batch, options.excludedRows);
    Fit fit = startFit(batch, {OutlierMode::Off, options.excludedRows, options.band});
    if (x.size() != fit.x.size())
        throw std::invalid_argument("The X to be judged does not have the batch's shape.");
    BatchDriver(batch, std::make_unique<GivenAnswer>(x)).fit({excluded, {}}, progress, fit);
    fit.excited = excitedPages(batch, fit);
    finishFit(batch, fit);
    fit.solver = "audit";
    fit.seconds = stopwatch.seconds();
    return fit;
}

} // namespace pagefit
