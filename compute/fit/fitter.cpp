#include "compute/fit/fitter.h"

#include "compute/base/count_rare.h"
#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/base/side_by_side.h"
#include "compute/base/stopwatch.h"
#include "compute/findings/diagnose.h"
#include "compute/findings/residuals.h"
#include "compute/fit/estimator.h"
#include "compute/fit/input_noise.h"
#include "compute/fit/row_noise.h"
#include "compute/pages/provenance.h"
#include "compute/solve/card_pages.h"
#include "compute/solve/check/careful.h"
#include "compute/solve/kernel/work.h"
#include "compute/solve/toeplitz/levinson.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {
namespace {

void settleErrors(const Batch& batch, Fit& fit)
{
    const Provenance* method = batch.provenance.get();
    if (method != nullptr && method->rows == Subject::Lines)
        return;
    // A single hit or period leaves no residual, but its neighbouring lines tell its noise.
    const bool bare = method != nullptr && !method->marks.empty() && method->rows != Subject::Blocks &&
                      batch.shape.rows - fit.options.excludedRows.size() == batch.shape.columns;
    if (bare || fit.options.errors == ErrorSource::Scatter)
        takeErrorsFromScatter(batch, fit);
    else if (batch.errorWidening != 1)
        parallelFor(fit.standardError.size(), 8192, [&](std::size_t begin, std::size_t end) {
            for (double& error : std::span(fit.standardError).subspan(begin, end - begin))
                error *= batch.errorWidening;
        });
    if (method != nullptr && !method->rounding.empty())
        allowForRounding(batch, fit);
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

    [[nodiscard]] std::size_t pagesPerBlock(Shape shape) const override
    {
        return pagesForWork(4 * fitWork(shape), 1);
    }

private:
    std::span<const Complex> m_x;
};

} // namespace

void summarise(const Batch& batch, Fit& fit, std::span<const FindingKind> only)
{
    settleErrors(batch, fit);
    PageCounts& counts = fit.summary.counts;
    counts.rankDeficient = countRare(fit.status, PageStatus::RankDeficient);
    counts.nonFinite = countRare(fit.status, PageStatus::NonFinite);
    counts.failed = countRare(fit.status, PageStatus::Failed);
    counts.ok = fit.status.size() - counts.rankDeficient - counts.nonFinite - counts.failed;
    counts.unexcited = countRare(fit.excited, 0);
    // The findings need only the count of pages, and so need not wait for the median.
    Residuals residuals(fit, PageCover::Excited);
    fit.summary.relres = {residuals.pages()};
    ResidualStatistics statistics;
    sideBySide([&] { fit.summary.findings = diagnose(batch, fit, only); },
               [&] { statistics = std::move(residuals).statistics(); }, fit.relres.size());
    fit.summary.relres = statistics;
}

std::unique_ptr<Estimator> estimatorFor(const Batch& batch)
{
    return batch.makeEstimator ? batch.makeEstimator(batch) : std::make_unique<LeastSquares>(batch);
}

Fitter::Fitter(std::shared_ptr<const Batch> batch, std::string solver, Workload workload, Context context)
    : m_batch(std::move(batch)), m_asked(std::move(solver)), m_context(context)
{
    if (m_batch->onCard())
        m_context.card = cardHolding(m_batch->view->a.data);
    withThreads(m_context.threads, [&] { m_estimator = estimatorFor(*m_batch); });
    // For a single fit, "auto" must first know whether outliers are sought.
    if (m_asked != "auto" || workload == Workload::Refits)
        m_choice = chooseSolver(m_asked, m_estimator->typicalPages(), workload, true, m_context);
}

Fitter::~Fitter() = default;

Fit Fitter::fit(const FitOptions& options, const Progress& progress)
{
    requireSuitedEstimator(*m_batch, options.estimator);
    const Stopwatch stopwatch;
    Fit fit;
    withThreads(m_context.threads, [&] {
        if (m_choice.solver == nullptr)
            m_choice = chooseSolver(m_asked, m_estimator->typicalPages(), Workload::OneFit,
                                    options.outliers != OutlierMode::Off, m_context);
        fit = fitOrFallBack(options, progress);
        summarise(*m_batch, fit);
        allowForInputNoise(*m_batch, fit, progress);
    });
    fit.solver = m_choice.solver->name;
    fit.gpu = m_choice.solver->device == Device::Gpu ? gpuStatus(m_context.card).name : "";
    fit.solverNote = m_choice.note;
    fit.seconds = stopwatch.seconds();
    return fit;
}

Fit Fitter::fitOrFallBack(const FitOptions& options, const Progress& progress)
{
    const auto makeSolver = [&](const Pages& pages) { return m_choice.solver->make(pages, m_context.card); };
    try {
        return m_estimator->fit(makeSolver, options, progress);
    } catch (const GpuError& failure) {
        if (m_asked != "auto")
            throw;
        m_estimator = estimatorFor(*m_batch);
        m_choice = {ownSolver(Device::Cpu, m_estimator->typicalPages(), m_context),
                    fmt::format("the GPU failed ({})", failure.what())};
        return m_estimator->fit(makeSolver, options, progress);
    }
}

Fit judgeAnswer(const Batch& batch, std::span<const Complex> x, const FitOptions& options,
                const Progress& progress)
{
    if (batch.makeEstimator)
        throw InputError("An X from elsewhere is judged as a plain least-squares fit, which this is not. Use "
                         "segments, periods or hits, and no reference.");
    if (batch.shape.columns > maxExpandedSize)
        throw InputError(
            fmt::format("To judge an X, each matrix is written out in full, which stops at {} columns. "
                        "These pages have {}. Compare X with the answer of solve instead.",
                        maxExpandedSize, batch.shape.columns));
    if (x.size() != batch.shape.pages * batch.shape.columns * batch.shape.outputs)
        throw std::invalid_argument("The X to be judged does not have the batch's shape.");
    const Stopwatch stopwatch;
    Fit fit = LeastSquares(batch).fit([&](const Pages&) { return std::make_unique<GivenAnswer>(x); },
                                      {OutlierMode::Off, options.excludedRows, options.band}, progress);
    summarise(batch, fit);
    fit.solver = "audit";
    fit.seconds = stopwatch.seconds();
    return fit;
}

} // namespace pagefit
