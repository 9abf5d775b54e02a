#include "compute/fit/row_noise.h"

#include "compute/base/errors.h"
#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/findings/page_sample.h"
#include "compute/findings/roughness.h"
#include "compute/pages/page_block.h"
#include "compute/pages/provenance.h"

namespace pagefit {
namespace {

void takeErrorsFromRoughness(const Batch& batch, Fit& fit)
{
    constexpr std::size_t order = 6;
    constexpr std::size_t reach = 15;
    std::vector<std::size_t> pages = soundPages(fit);
    std::ranges::sort(pages, {}, [&](std::size_t page) { return batch.axis[page]; });
    if (pages.size() <= order + reach)
        return;
    const double passed = batch.provenance ? batch.provenance->roughness : 1;
    parallelFor(fit.entry(1, 0, 0), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t entry = begin; entry < end; ++entry) {
            // The noise lies on the output, so X has less of it where the drive is strong.
            for (const std::size_t page : pages)
                fit.standardError[fit.entry(page, 0, 0) + entry] =
                    1 / fit.columnNorm[page * fit.shape.columns + entry % fit.shape.columns];
            const Roughness roughness(batch.axis, fit, pages, entry);
            std::vector<double> squares(pages.size() - order);
            for (std::size_t place = 0; place < squares.size(); ++place) {
                const LineDifference difference = roughness.at(place, order);
                squares[place] = difference.square / difference.expected;
            }
            for (std::size_t place = 0; place < pages.size(); ++place) {
                const std::size_t count = std::min(2 * reach + 1, squares.size());
                const std::size_t first =
                    std::min(place - std::min(place, reach + order / 2), squares.size() - count);
                double sum = 0;
                for (const double square : std::span(squares).subspan(first, count))
                    sum += square;
                fit.standardError[fit.entry(pages[place], 0, 0) + entry] *=
                    std::sqrt(sum / static_cast<double>(count) / passed);
            }
        }
    });
    // The 31 differences overlap, and count as about 10.
    for (const std::size_t page : pages)
        std::fill_n(&fit.freedom[page * fit.shape.outputs], fit.shape.outputs, 10.0F);
}

/// Compares the residual of each realisation's mean with that of single rows.
void widenToRealisations(const PageBlock& block, std::size_t page, std::span<const std::size_t> numbers,
                         double widening, Fit& fit)
{
    const auto [m, n, k, pages] = fit.shape;
    std::vector<Complex> fitted(m);
    for (std::size_t output = 0; output < k; ++output) {
        block.multiply(page - block.first, &fit.x[fit.entry(page, 0, output)], fitted);
        std::vector<Complex> sums(numbers.back() + 1);
        std::vector<double> weights(sums.size());
        double within = 0;
        for (std::size_t row = 0; row < m; ++row) {
            const double weight = fit.usesRow(page, row) ? fit.weight(page, row) : 0;
            const Complex residual = weight > 0 ? block.b(page - block.first, row, output) - fitted[row] : 0;
            sums[numbers[row]] += weight * residual;
            weights[numbers[row]] += weight;
            within += weight * std::norm(residual);
        }
        double between = 0;
        double freedom = -static_cast<double>(n);
        for (std::size_t group = 0; group < sums.size(); ++group) {
            between += weights[group] > 0 ? std::norm(sums[group]) / weights[group] : 0;
            freedom += weights[group] > 0 ? 1 : 0;
        }
        float& before = fit.freedom[page * k + output];
        for (std::size_t input = 0; input < n && within > 0; ++input)
            fit.standardError[fit.entry(page, input, output)] *=
                std::sqrt(between / freedom / (within / before)) * widening;
        before = static_cast<float>(std::max(freedom, 0.0));
    }
}

} // namespace

std::vector<double> weightsFromNoise(const Batch& batch, const Fit& plain)
{
    std::vector<double> weights(batch.shape.rows, 1);
    // A loud row spoils the fit, and so the residuals of the quiet ones, until it has its weight.
    for (int round = 0; round < 3; ++round) {
        const PageSample sample(batch, plain, 250'000, weights);
        if (sample.pages.size() * batch.shape.outputs < 20)
            throw InputError(
                "The noise of each experiment cannot be told: that takes 20 excited pages, and more "
                "experiments than inputs.",
                {{"Use no weights", {{"weights", "none"}}}});
        const std::vector<double> variances = sample.rowVariances();
        for (std::size_t row = 0; row < weights.size(); ++row)
            weights[row] /= std::isfinite(variances[row]) ? variances[row] : 1;
        const double usual = medianOf(weights);
        for (double& weight : weights)
            weight /= usual;
    }
    return weights;
}

void takeErrorsFromScatter(const Batch& batch, Fit& fit)
{
    const std::vector<std::size_t> numbers = PageSample(batch, fit).realisations();
    if (numbers.empty() || numbers.back() + 1 < batch.shape.columns + 2)
        return takeErrorsFromRoughness(batch, fit);
    forEachBlock(batch, batch.shape.pages, "Comparing realisations", {}, [&](const PageBlock& block) {
        parallelFor(block.shape.pages, 64, [&](std::size_t begin, std::size_t end) {
            for (std::size_t page = block.first + begin; page < block.first + end; ++page)
                widenToRealisations(block, page, numbers, batch.errorWidening, fit);
        });
    });
}

void allowForRounding(const Batch& batch, Fit& fit)
{
    const std::vector<double>& rounding = batch.provenance->rounding;
    const double periodsInRun = shareOf(batch.shape.rows, batch.rowOrigins.back().run + 1);
    for (std::size_t page = 0; page < fit.shape.pages; ++page)
        for (std::size_t output = 0; output < fit.shape.outputs; ++output)
            for (std::size_t input = 0; input < fit.shape.columns; ++input) {
                double& error = fit.standardError[fit.entry(page, input, output)];
                const double unseen =
                    rounding[output] / std::pow(fit.columnNorm[page * fit.shape.columns + input], 2) -
                    error * error;
                if (unseen > 0)
                    error = std::sqrt(error * error + periodsInRun * unseen);
            }
}

} // namespace pagefit
