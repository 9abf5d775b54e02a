#include "ui/reduce/findings.h"

#include "compute/base/parallel.h"
#include "compute/findings/cell_errors.h"

#include <fmt/core.h>

#include <cmath>

namespace pagefit {
namespace {

std::span<const double> residualsOfPage(const Fit& fit, std::size_t page)
{
    return std::span(fit.relres).subspan(page * fit.shape.outputs, fit.shape.outputs);
}

std::vector<ResidualLine> residualLines(const Batch& batch, const Fit& fit,
                                        const std::shared_ptr<const PageAxis>& axis)
{
    const std::size_t outputs = fit.shape.outputs;
    const bool each = outputs <= Findings::mostResidualLines;
    std::vector<std::optional<ResidualLine>> lines(each ? outputs : 2);
    parallelFor(lines.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t line = begin; line < end; ++line) {
            const auto percent = [&](std::size_t page) {
                const auto values = residualsOfPage(fit, page);
                return 100 * (each        ? values[line]
                              : line == 0 ? std::ranges::max(values)
                                          : std::ranges::min(values));
            };
            lines[line].emplace(each ? batch.outputs[line].name
                                     : fmt::format("{} of {} outputs", line == 0 ? "worst" : "best", outputs),
                                std::make_shared<Trace>(axis, percent, fit.excited));
        }
    });
    std::vector<ResidualLine> made;
    made.reserve(lines.size());
    for (auto& line : lines)
        made.push_back(std::move(*line));
    return made;
}

void surveyPages(const Fit& fit, Findings& findings)
{
    double worstResidual = -1;
    std::optional<std::size_t> leastSure;
    for (std::size_t page = 0; page < fit.shape.pages; ++page) {
        const PageStatus status = fit.status[page];
        if (status == PageStatus::Failed)
            findings.failed.push_back(page);
        else if (status == PageStatus::RankDeficient)
            findings.rankDeficient.push_back(page);
        else if (status == PageStatus::NonFinite)
            findings.nonFinite.push_back(page);
        if (fit.excited[page] == 0)
            continue;
        if (status == PageStatus::Ok && fit.errorBound[page] > (leastSure ? fit.errorBound[*leastSure] : 0))
            leastSure = page;
        if (const double residual = std::ranges::max(residualsOfPage(fit, page)); residual > worstResidual) {
            worstResidual = residual;
            findings.worstPage = page;
        }
    }
    if (leastSure)
        findings.fewestDigits = fit.digits(*leastSure);
}

std::optional<std::size_t> onlyNonFiniteRow(const Findings& findings, std::size_t rows)
{
    std::optional<std::size_t> only;
    for (const std::size_t page : findings.nonFinite) {
        for (std::size_t row = 0; row < rows; ++row) {
            if (!std::isinf(findings.errors->at(page, row)))
                continue;
            if (only && *only != row)
                return std::nullopt;
            only = row;
        }
    }
    return only;
}

/// Whether the marked rows hold most of a page's squared error.
bool isDueToOutliers(const Findings& findings, std::size_t page, std::size_t rows)
{
    double marked = 0;
    double others = 0;
    for (std::size_t row = 0; row < rows; ++row)
        if (const double error = findings.errors->at(page, row); !std::isnan(error))
            (findings.marks->at(page, row) != 0 ? marked : others) += error * error;
    return marked > others;
}

} // namespace

ResidualLine::ResidualLine(std::string name, std::shared_ptr<const Trace> trace)
    : m_name(std::move(name)), m_trace(std::move(trace))
{
    for (std::size_t position = 0; position < m_trace->axis().size(); ++position)
        if (const double value = m_trace->at(position); !std::isnan(value))
            (m_trace->partAt(position) == Trace::Part::Excited ? m_excited : m_unexcited).push_back(value);
    std::ranges::sort(m_excited);
    std::ranges::sort(m_unexcited);
}

std::size_t ResidualLine::count(double low, double high, PageCover cover) const
{
    const auto within = [&](const std::vector<double>& values) {
        return std::ranges::lower_bound(values, high) - std::ranges::lower_bound(values, low);
    };
    return within(m_excited) + (cover == PageCover::All ? within(m_unexcited) : 0);
}

Findings::Findings(const Batch& batch, const Fit& fit, const std::shared_ptr<const PageAxis>& axis,
                   const Progress& progress)
{
    const std::size_t rows = fit.shape.rows;
    const std::function<void()> tasks[] = {
        [&] { residuals = residualLines(batch, fit, axis); },
        [&] { noisy = noisyPages(fit); },
        [&] {
            const bool allExcited = fit.summary.counts.unexcited == 0;
            statistics = {fit.summary.relres,
                          allExcited ? fit.summary.relres : residualStatistics(fit, PageCover::All)};
            surveyPages(fit, *this);
        },
        [&] {
            errorCells = cellErrors(batch, fit, progress);
            errors.emplace(axis, rows, errorCells, fit.excited);
        },
        [&] {
            if (std::ranges::all_of(fit.score, [](float score) { return std::isnan(score); }))
                return;
            scores.emplace(axis, rows, fit.score, fit.excited);
            marks.emplace(axis, rows, fit.outlier, fit.excited);
            marked = markedCells(fit);
        },
    };
    parallelFor(std::size(tasks), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t task = begin; task < end; ++task)
            tasks[task]();
    });
    if (marks)
        std::erase_if(noisy, [&](std::size_t page) { return isDueToOutliers(*this, page, rows); });
    if (!batch.toeplitz)
        nonFiniteRow = onlyNonFiniteRow(*this, rows);
}

} // namespace pagefit
