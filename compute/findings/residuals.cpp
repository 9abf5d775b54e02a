#include "compute/findings/residuals.h"

#include "compute/base/order_statistics.h"
#include "compute/pages/provenance.h"

#include <numeric>
#include <utility>

namespace pagefit {

ResidualStatistics residualStatistics(const Fit& fit, PageCover cover, std::optional<std::size_t> output)
{
    const std::size_t first = output.value_or(0);
    const std::size_t end = output ? first + 1 : fit.shape.outputs;
    ResidualStatistics statistics;
    std::vector<double> values;
    values.reserve(fit.shape.pages * (end - first));
    for (std::size_t page = 0; page < fit.shape.pages; ++page) {
        if (cover == PageCover::Excited && fit.excited[page] == 0)
            continue;
        const std::size_t before = values.size();
        for (std::size_t index = first; index < end; ++index)
            if (const double relres = fit.relres[page * fit.shape.outputs + index]; std::isfinite(relres))
                values.push_back(relres);
        statistics.pages += values.size() > before ? 1 : 0;
    }
    if (values.empty())
        return statistics;
    const auto count = static_cast<double>(values.size());
    statistics.mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    double squares = 0;
    statistics.max = 0;
    for (const double value : values) {
        squares += (value - statistics.mean) * (value - statistics.mean);
        statistics.max = std::max(statistics.max, value);
    }
    statistics.deviation = std::sqrt(squares / count);
    statistics.median = medianOf(std::move(values));
    return statistics;
}

std::vector<double> pooledBands(const Labels& labels, const Fit& fit)
{
    const auto [m, n, k, pages] = fit.shape;
    std::vector<double> bands(k);
    std::vector<double> sizes(k);
    double known = 0;
    double factor = NAN;
    for (const std::size_t page : spreadIndices(pages, methodOf(labels) != nullptr ? pages : 2048))
        for (std::size_t output = 0; output < k && fit.excited[page] != 0; ++output) {
            if (const double freedom = fit.freedom[page * k + output];
                std::exchange(known, freedom) != freedom)
                factor = freedom * std::expm1(std::log(20) / freedom);
            for (std::size_t input = 0; input < n; ++input) {
                const double drive = fit.columnNorm[page * n + input];
                const double error = drive * fit.standardError[fit.entry(page, input, output)];
                if (!std::isfinite(factor * error))
                    continue;
                bands[output] += factor * error * error;
                sizes[output] += std::norm(drive * fit.x[fit.entry(page, input, output)]);
            }
        }
    for (std::size_t output = 0; output < k; ++output)
        bands[output] = std::sqrt(bands[output] / sizes[output]);
    return bands;
}

std::vector<std::size_t> outputsFittedByChance(const Labels& labels, const Fit& fit)
{
    std::vector<std::size_t> pages;
    pages.reserve(fit.shape.pages);
    for (std::size_t page = 0; page < fit.shape.pages; ++page)
        if (fit.excited[page] != 0 && fit.status[page] != PageStatus::NonFinite)
            pages.push_back(page);
    const auto inputs = static_cast<double>(fit.shape.columns);
    // Fifty times the share that chance relates, and within a tenth of the residual that it leaves.
    constexpr double mostRelated = 0.05;
    constexpr double leastOfChance = 0.9;
    const std::vector<std::size_t> some = spreadIndices(pages.size(), 512);
    std::vector<std::size_t> outputs;
    for (std::size_t output = 0; output < fit.shape.outputs; ++output) {
        std::vector<double> ratios;
        std::size_t related = 0;
        for (const std::size_t index : some) {
            const double freedom = fit.freedom[pages[index] * fit.shape.outputs + output];
            const double square = std::pow(fit.relres[pages[index] * fit.shape.outputs + output], 2);
            if (!(freedom > 0) || std::isnan(square))
                continue;
            ratios.push_back(square * (freedom + inputs) / freedom);
            // Chance explains this much on one page in a thousand, or fewer.
            related += (1 - square) / inputs > square * std::expm1(7 / freedom) ? 1 : 0;
        }
        if (shareOf(related, ratios.size()) <= mostRelated && medianOf(ratios) > leastOfChance)
            outputs.push_back(output);
    }
    // An X that is mere noise has bands 1.7 times its size.
    if (!outputs.empty() && methodOf(labels) != nullptr)
        std::erase_if(outputs,
                      [bands = pooledBands(labels, fit)](std::size_t output) { return bands[output] < 1; });
    return outputs;
}

Finding noRelation()
{
    return {
        FindingKind::NoRelation, Severity::Fault, "The data do not fit.",
        "A explains B no better than chance. The solver is not at fault: check that the right arrays were "
        "chosen, and that their rows and pages belong together."};
}

} // namespace pagefit
