#include "compute/fit/closed_loop.h"

#include "compute/base/errors.h"
#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/findings/residuals.h"
#include "compute/pages/exclusion.h"

#include <Eigen/Cholesky>
#include <fmt/core.h>

namespace pagefit {
namespace {

using MappedPage = Eigen::Map<const Eigen::MatrixXcd>;

MappedPage pageOf(const Buffer<Complex>& values, std::size_t rows, std::size_t columns, std::size_t page)
{
    return {values.data() + page * rows * columns, static_cast<Eigen::Index>(rows),
            static_cast<Eigen::Index>(columns)};
}

/// Mends one page of the second fit, and returns how strong the reference is on it.
double finishPage(const Batch& batch, const Batch& explained, std::size_t page, Fit& fit)
{
    const auto [m, n, k, pages] = batch.shape;
    Eigen::MatrixXcd a = pageOf(batch.a, m, n, page);
    Eigen::MatrixXcd b = pageOf(batch.b, m, k, page);
    Eigen::MatrixXcd driven = pageOf(explained.a, m, n, page);
    for (Eigen::Index row = 0; row < a.rows(); ++row)
        for (Eigen::MatrixXcd* matrix : {&a, &b, &driven})
            if (!fit.usesRow(page, row))
                matrix->row(row).setZero();
            else if (!fit.rowWeights.empty())
                matrix->row(row) *= std::sqrt(fit.weight(page, row));

    const MappedPage x = pageOf(fit.x, n, k, page);
    for (Eigen::Index output = 0; output < b.cols(); ++output) {
        const double measured = b.col(output).stableNorm();
        const Eigen::VectorXcd residual = b.col(output) - a.lazyProduct(x.col(output));
        const double relres = measured > 0 ? residual.stableNorm() / measured : 0;
        // Standard errors are in proportion to the residual that they were derived from.
        double& before = fit.relres[page * k + output];
        for (std::size_t column = 0; column < n && before > 0; ++column)
            fit.standardError[fit.entry(page, column, output)] *= relres / before;
        before = relres;
    }
    // As many references as rows explain any input, noise and all.
    if (fit.status[page] != PageStatus::Ok || fit.rowsUsed(page) <= batch.references)
        return 0;

    const Eigen::VectorXd scale = Eigen::VectorXd::Map(&fit.columnNorm[page * n], a.cols()).cwiseInverse();
    const Eigen::MatrixXcd noise = (a - driven) * scale.asDiagonal();
    driven = driven * scale.asDiagonal();
    const Eigen::MatrixXcd gram = driven.adjoint().lazyProduct(driven);
    const Eigen::MatrixXcd noiseGram = noise.adjoint().lazyProduct(noise);
    const double strength =
        static_cast<double>(fit.rowsUsed(page) - n) / gram.ldlt().solve(noiseGram).eval().trace().real();
    return strength > 0 ? strength : 0;
}

Batch referencePages(const Batch& batch)
{
    const Shape shape = batch.shape;
    if (batch.references < shape.columns)
        throw InputError(
            fmt::format("The closed-loop estimator needs a reference for each input, but there are {} for "
                        "{}. Name more references, or none.",
                        batch.references, shape.columns));
    Batch pages = makeBatch({shape.rows, batch.references, shape.columns + shape.outputs, shape.pages});
    pages.axis = batch.axis;
    pages.pageNumbers = batch.pageNumbers;
    pages.provenance = batch.provenance;
    pages.findings = batch.findings;
    parallelFor(shape.pages, 16, [&](std::size_t begin, std::size_t end) {
        for (std::size_t page = begin; page < end; ++page) {
            std::copy_n(&batch.z[page * pages.aPerPage()], pages.aPerPage(),
                        &pages.a[page * pages.aPerPage()]);
            Complex* next = std::copy_n(&batch.a[page * batch.aPerPage()], batch.aPerPage(),
                                        &pages.b[page * pages.bPerPage()]);
            std::copy_n(&batch.b[page * batch.bPerPage()], batch.bPerPage(), next);
        }
    });
    return pages;
}

Batch explainedPages(const Batch& batch, const Fit& first)
{
    const Shape shape = batch.shape;
    Batch pages = makeBatch(shape);
    parallelFor(shape.pages, 16, [&](std::size_t begin, std::size_t end) {
        for (std::size_t page = begin; page < end; ++page) {
            const MappedPage z = pageOf(batch.z, shape.rows, batch.references, page);
            const MappedPage weights(&first.x[first.entry(page, 0, 0)], z.cols(),
                                     static_cast<Eigen::Index>(shape.columns));
            Eigen::MatrixXcd::Map(&pages.a[page * pages.aPerPage()], z.rows(), weights.cols()) =
                z.lazyProduct(weights);
            std::copy_n(&batch.b[page * batch.bPerPage()], batch.bPerPage(),
                        &pages.b[page * batch.bPerPage()]);
        }
    });
    return pages;
}

/// Gives the second fit the residuals B - A X and the standard errors that follow from them, and passes on
/// the first fit's failures.
void finishClosedLoop(const Batch& batch, const Batch& explained, const Fit& first, Fit& second)
{
    std::vector<double> strengths(batch.shape.pages, NAN);
    parallelFor(batch.shape.pages, 16, [&](std::size_t begin, std::size_t end) {
        for (std::size_t page = begin; page < end; ++page) {
            if (first.status[page] == PageStatus::Failed)
                second.status[page] = PageStatus::Failed;
            if (second.status[page] == PageStatus::NonFinite)
                continue;
            const double strength = finishPage(batch, explained, page, second);
            if (second.excited[page] != 0)
                strengths[page] = strength;
        }
    });
    std::erase_if(strengths, [](double strength) { return std::isnan(strength); });
    if (const double usual = medianOf(std::move(strengths)); usual < 50)
        second.summary.findings.push_back(
            {FindingKind::WeakReference, Severity::Caution, "The test signal is weak.",
             fmt::format("The test signal is weak beside the noise in the loop (strength {:.0f}, where "
                         "50 is needed), so the error bands may be too narrow. Drive harder, or "
                         "record for longer.",
                         usual)});
}

class ClosedLoop : public Estimator {
public:
    explicit ClosedLoop(const Batch& batch) : m_batch(batch), m_onReference(referencePages(batch)) {}

    [[nodiscard]] const Batch& typicalPages() const override { return m_onReference; }

    [[nodiscard]] Fit fit(const MakeSolver& makeSolver, const FitOptions& options,
                          const Progress& progress) override
    {
        Fit first = m_firstStage.fit(makeSolver, options, progress);
        // The inputs hold the disturbance as well, so it takes the references to tell whether there is a
        // relation.
        const std::vector<std::size_t> unrelated = outputsFittedByChance(m_batch, first);
        if (std::ranges::count_if(unrelated, [&](std::size_t output) {
                return output >= m_batch.shape.columns;
            }) == static_cast<std::ptrdiff_t>(m_batch.shape.outputs))
            first.summary.findings.push_back(noRelation());
        Fit second = makeFit(m_batch.shape);
        second.rowWeights = std::move(first.rowWeights);
        second.options = options;
        second.excited = std::move(first.excited);
        second.score = std::move(first.score);
        second.outlier = std::move(first.outlier);
        second.summary = std::move(first.summary);

        const std::vector<std::uint8_t> excluded = exclusionFlags(m_batch, options.excludedRows);
        RowFilter filter{excluded, {}, second.rowWeights};
        if (options.outliers == OutlierMode::Reject && second.summary.counts.outliers > 0)
            filter.rejected = second.outlier;
        const Batch explained = explainedPages(m_batch, first);
        second.solverSeconds =
            first.solverSeconds + BatchDriver(explained, makeSolver(explained)).fit(filter, progress, second);
        finishClosedLoop(m_batch, explained, first, second);
        countFreedom(second);

        second.onReferences = std::move(first.x);
        second.onReferencesError = std::move(first.standardError);
        for (double& error : second.onReferencesError)
            error *= m_batch.errorWidening;
        return second;
    }

private:
    const Batch& m_batch;
    Batch m_onReference;
    LeastSquares m_firstStage{m_onReference};
};

} // namespace

std::unique_ptr<Estimator> makeClosedLoopEstimator(const Batch& batch)
{
    return std::make_unique<ClosedLoop>(batch);
}

} // namespace pagefit
