#include "compute/fit/estimator.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/fit/excited.h"
#include "compute/fit/find_outliers.h"
#include "compute/fit/row_noise.h"
#include "compute/pages/exclusion.h"

namespace pagefit {

Fit LeastSquares::fit(const MakeSolver& makeSolver, const FitOptions& options, const Progress& progress)
{
    const std::vector<std::uint8_t> excluded = exclusionFlags(m_batch, options.excludedRows);
    RowFilter filter{excluded, {}};
    if (!m_driver)
        m_driver.emplace(m_batch, makeSolver(m_batch));

    Fit fit = makeFit(m_batch.shape);
    fit.rowWeights = m_batch.weights;
    fit.options = options;
    fit.solverSeconds = m_driver->fit(filter, progress, fit);
    countFreedom(fit);
    fit.excited = excitedPages(m_batch, fit);
    if (options.autoWeights) {
        if (!m_batch.weights.empty() || m_batch.toeplitz)
            throw InputError("These pages take no estimated weights.", {{"Use none", {{"weights", "none"}}}});
        filter.weights = fit.rowWeights = weightsFromNoise(m_batch, fit);
        fit.summary.counts.careful = 0;
        m_driver->fit(filter, progress, fit);
    }
    if (options.outliers != OutlierMode::Off)
        findOutliers(
            m_batch,
            [&](const SearchRules& rules, SearchResults& found) {
                m_driver->search(filter, rules, progress, found);
            },
            fit);
    if (options.outliers == OutlierMode::Reject && fit.summary.counts.outliers > 0) {
        filter.rejected = fit.outlier;
        fit.summary.counts.careful = 0;
        m_driver->fit(filter, progress, fit);
        countFreedom(fit);
    }
    return fit;
}

void countFreedom(Fit& fit)
{
    const Shape shape = fit.shape;
    fit.freedom.resize(shape.pages * shape.outputs);
    const auto freedomOf = [&](std::size_t page) {
        return static_cast<float>(std::max(fit.rowsUsed(page), shape.columns) - shape.columns);
    };
    const bool alike = fit.outlier.empty() && fit.rowWeights.size() <= shape.rows;
    parallelFor(
        shape.pages, (alike ? 1 << 13 : 1 << 12) / shape.outputs, [&](std::size_t begin, std::size_t end) {
            const std::size_t step = alike ? end - begin : 1;
            for (std::size_t page = begin; page < end; page += step)
                std::fill_n(&fit.freedom[page * shape.outputs], step * shape.outputs, freedomOf(page));
        });
}

} // namespace pagefit
