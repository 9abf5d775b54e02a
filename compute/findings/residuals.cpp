#include "compute/findings/residuals.h"

#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/pages/provenance.h"

#include <utility>

namespace pagefit {
namespace {

/// Some pages' finite relres, and what can be told of them by themselves.
struct ResidualPiece {
    std::span<double> values;
    std::size_t pages = 0;
    double sum = 0;
    double max = 0;
    double squares = 0;    ///< about the mean of all
    std::size_t below = 0; ///< the range that holds the median, to which `values` are then narrowed
};

/// A range that is all but sure to hold the median, and holds an eighth of many values.
std::pair<double, double> rangeOfMedian(std::span<const ResidualPiece> pieces, std::size_t count)
{
    constexpr std::size_t drawn = 1024;
    // Four deviations of the median's rank among those drawn.
    constexpr std::ptrdiff_t margin = 64;
    if (count < 8 * drawn)
        return {-HUGE_VAL, HUGE_VAL};
    std::vector<double> some;
    some.reserve(drawn);
    std::size_t before = 0;
    for (const std::size_t index : spreadIndices(count, drawn)) {
        for (; index >= before + pieces.front().values.size(); pieces = pieces.subspan(1))
            before += pieces.front().values.size();
        some.push_back(pieces.front().values[index - before]);
    }
    const auto middle = some.begin() + drawn / 2;
    std::nth_element(some.begin(), middle - margin, some.end());
    std::nth_element(middle - margin + 1, middle + margin, some.end());
    return {middle[-margin], middle[margin]};
}

} // namespace

ResidualStatistics residualStatistics(const Fit& fit, PageCover cover, std::optional<std::size_t> output)
{
    const std::size_t first = output.value_or(0);
    const std::size_t outputs = output ? 1 : fit.shape.outputs;
    // The pieces do not depend on the threads, and so neither do the sums.
    const std::size_t perPiece = 8192 / outputs + 1;
    std::vector<ResidualPiece> pieces((fit.shape.pages + perPiece - 1) / perPiece);
    const auto forEachPiece = [&](const auto& visit) {
        parallelFor(pieces.size(), 1, [&](std::size_t begin, std::size_t end) {
            for (std::size_t index = begin; index < end; ++index)
                visit(pieces[index], index * perPiece);
        });
    };
    Buffer<double> room(fit.shape.pages * outputs);
    const auto gather = [&](ResidualPiece& piece, std::size_t firstPage) {
        double* const values = &room[firstPage * outputs];
        std::size_t count = 0;
        ResidualPiece own;
        for (std::size_t page = firstPage; page < std::min(firstPage + perPiece, fit.shape.pages); ++page) {
            if (cover == PageCover::Excited && fit.excited[page] == 0)
                continue;
            const std::size_t before = count;
            for (const double relres :
                 std::span(fit.relres).subspan(page * fit.shape.outputs + first, outputs))
                if (std::isfinite(relres)) {
                    values[count++] = relres;
                    own.sum += relres;
                    own.max = std::max(own.max, relres);
                }
            own.pages += count > before ? 1 : 0;
        }
        own.values = {values, count};
        piece = own;
    };
    forEachPiece(gather);

    std::size_t count = 0;
    ResidualStatistics statistics{0, 0, 0, 0, 0};
    for (const ResidualPiece& piece : pieces) {
        count += piece.values.size();
        statistics.pages += piece.pages;
        statistics.mean += piece.sum;
        statistics.max = std::max(statistics.max, piece.max);
    }
    if (count == 0)
        return {};
    statistics.mean /= static_cast<double>(count);

    for (std::pair range = rangeOfMedian(pieces, count);; range = {-HUGE_VAL, HUGE_VAL}) {
        forEachPiece([range, mean = statistics.mean](ResidualPiece& piece, std::size_t) {
            ResidualPiece own{piece.values};
            std::size_t kept = 0;
            for (const double value : own.values) {
                own.squares += (value - mean) * (value - mean);
                // Half of all branches here would be foreseen wrongly.
                const auto below = static_cast<std::size_t>(value < range.first);
                own.below += below;
                own.values[kept] = value;
                kept += static_cast<std::size_t>(value <= range.second) - below;
            }
            own.values = own.values.first(kept);
            piece = own;
        });
        std::vector<double> middling;
        std::size_t below = 0;
        double squares = 0;
        for (const ResidualPiece& piece : pieces) {
            middling.insert(middling.end(), piece.values.begin(), piece.values.end());
            below += piece.below;
            squares += piece.squares;
        }
        if (below <= (count - 1) / 2 && count / 2 < below + middling.size()) {
            // The median stays where it is if as many values stand in for those on either side.
            const std::size_t above = count - below - middling.size();
            middling.insert(middling.end(), std::max(below, above) - std::min(below, above),
                            below > above ? range.first : range.second);
            statistics.median = medianOf(std::move(middling));
            statistics.deviation = std::sqrt(squares / static_cast<double>(count));
            return statistics;
        }
        forEachPiece(gather);
    }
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
