#include "compute/findings/summarise.h"

#include "compute/findings/residuals.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

namespace pagefit {
namespace {

PageCounts countPages(const Fit& fit)
{
    const auto withStatus = [&](PageStatus status) {
        return static_cast<std::size_t>(std::ranges::count(fit.status, status));
    };
    return {.ok = withStatus(PageStatus::Ok),
            .rankDeficient = withStatus(PageStatus::RankDeficient),
            .nonFinite = withStatus(PageStatus::NonFinite),
            .failed = withStatus(PageStatus::Failed),
            .unexcited = static_cast<std::size_t>(std::ranges::count(fit.excited, 0)),
            .outliers = fit.summary.counts.outliers};
}

/// Pages on which something was seen, and the first of them.
struct Sightings {
    std::size_t count = 0;
    std::size_t firstPage = 0;

    void add(std::size_t page) { firstPage = count++ == 0 ? page : firstPage; }
    [[nodiscard]] double percentOf(std::size_t pages) const
    {
        return 100 * static_cast<double>(count) / static_cast<double>(pages);
    }
};

using SightingsByRow = std::map<std::size_t, Sightings>;

SightingsByRow::value_type mostSighted(const SightingsByRow& rows)
{
    const auto most =
        std::ranges::max_element(rows, {}, [](const auto& entry) { return entry.second.count; });
    return most == rows.end() ? SightingsByRow::value_type() : *most;
}

void warnOfChanceFit(Fit& fit, double rows, double columns)
{
    const ResidualStatistics relres = fit.summary.relres;
    const double meanSquare = relres.mean * relres.mean + relres.deviation * relres.deviation;
    // A wrong X has large residuals too, and then the data are not to blame.
    const bool computedCorrectly = 10 * fit.summary.counts.failed <= fit.shape.pages;
    if (computedCorrectly && meanSquare * rows / (rows - columns) > 0.9)
        fit.summary.warnings.push_back(
            {"no-relation",
             "A explains B no better than chance. The solver is not at fault: check that the right "
             "arrays were chosen, and that their rows and pages belong together."});
}

void warnOfWeakInputs(Fit& fit)
{
    Sightings correlated;
    SightingsByRow dominant;
    for (std::size_t page = 0; page < fit.shape.pages; ++page) {
        if (fit.excited[page] == 0 || fit.rank[page] <= 0)
            continue;
        if (fit.cond[page] > 20 || static_cast<std::size_t>(fit.rank[page]) < fit.shape.columns)
            correlated.add(page);
        if (fit.dominantRow[page] >= 0)
            dominant[fit.dominantRow[page]].add(page);
    }
    const std::size_t pages = fit.summary.relres.pages;
    if (correlated.percentOf(pages) > 10)
        fit.summary.warnings.push_back(
            {"correlated-inputs",
             fmt::format(
                 "The inputs can hardly be told apart (condition over 20) on {:.0f}% of the excited pages, "
                 "so a small residual can hide a wrong X. Drive each input, and drive them separately.",
                 correlated.percentOf(pages)),
             correlated.firstPage});
    if (const auto [row, seen] = mostSighted(dominant); seen.percentOf(pages) > 10)
        fit.summary.warnings.push_back(
            {"dominant-row",
             fmt::format(
                 "The fit rests on experiment {} (leverage over 0.9) on {:.0f}% of the excited pages. An "
                 "error in that experiment would not show in the residual.",
                 row + 1, seen.percentOf(pages)),
             seen.firstPage, row});
}

/// One broken experiment spoils every page, and excluding it mends them all.
void warnOfNonFiniteRow(const Batch& batch, Fit& fit)
{
    if (fit.summary.counts.nonFinite == 0 || batch.readPages || batch.toeplitz)
        return;
    const auto finite = [](Complex value) {
        return std::isfinite(value.real()) && std::isfinite(value.imag());
    };
    SightingsByRow alone;
    for (std::size_t page = 0; page < fit.shape.pages; ++page) {
        std::vector<std::size_t> broken;
        for (std::size_t row = 0; fit.status[page] == PageStatus::NonFinite && row < fit.shape.rows; ++row) {
            bool sound = true;
            for (std::size_t column = 0; column < fit.shape.columns; ++column)
                sound = sound && finite(batch.input(page, row, column));
            for (std::size_t output = 0; output < fit.shape.outputs; ++output)
                sound = sound && finite(batch.measured(page, row, output));
            if (!sound && fit.usesRow(page, row))
                broken.push_back(row);
        }
        if (2 * broken.size() < fit.shape.rows)
            for (const std::size_t row : broken)
                alone[row].add(page);
    }
    if (const auto [row, seen] = mostSighted(alone); seen.percentOf(fit.shape.pages) > 10)
        fit.summary.warnings.push_back(
            {"non-finite-row",
             fmt::format(
                 "Experiment {} holds NaN or Inf on {:.0f}% of the pages, which therefore have no fit. "
                 "Exclude it to fit them.",
                 row + 1, seen.percentOf(fit.shape.pages)),
             seen.firstPage, row});
}

} // namespace

void summarise(const Batch& batch, Fit& fit)
{
    fit.summary.counts = countPages(fit);
    fit.summary.relres = residualStatistics(fit, PageCover::Excited);
    const std::size_t rows = fit.shape.rows - fit.options.excludedRows.size();
    if (rows > fit.shape.columns) {
        warnOfChanceFit(fit, static_cast<double>(rows), static_cast<double>(fit.shape.columns));
        warnOfWeakInputs(fit);
    } else {
        fit.summary.warnings.push_back(
            {"no-freedom",
             fmt::format("With {} rows for {} unknowns the residual is zero by construction, and says "
                         "nothing about the quality of the data.",
                         rows, fit.shape.columns)});
    }
    warnOfNonFiniteRow(batch, fit);
}

} // namespace pagefit
