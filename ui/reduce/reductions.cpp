#include "ui/reduce/reductions.h"

#include "compute/base/parallel.h"
#include "compute/findings/cell_errors.h"
#include "compute/pages/provenance.h"
#include "compute/response/bands.h"

#include <boost/sort/pdqsort/pdqsort.hpp>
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
    const bool each = outputs <= Reductions::mostResidualLines;
    std::vector<ResidualLine> lines(each ? outputs : 2);
    parallelFor(lines.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t line = begin; line < end; ++line) {
            const auto percent = [&](std::size_t page) {
                const auto values = residualsOfPage(fit, page);
                return 100 * (each        ? values[line]
                              : line == 0 ? std::ranges::max(values)
                                          : std::ranges::min(values));
            };
            lines[line] =
                ResidualLine(each ? batch.outputs[line].name
                                  : fmt::format("{} of {} outputs", line == 0 ? "worst" : "best", outputs),
                             std::make_shared<Trace>(axis, percent, fit.excited));
        }
    });
    return lines;
}

std::optional<std::size_t> pageOfWorstResidual(const Fit& fit)
{
    double worstResidual = -1;
    std::optional<std::size_t> worst;
    for (std::size_t page = 0; page < fit.shape.pages; ++page)
        if (const double residual = std::ranges::max(residualsOfPage(fit, page));
            fit.excited[page] != 0 && residual > worstResidual) {
            worstResidual = residual;
            worst = page;
        }
    return worst;
}

std::size_t pageThatTells(const Batch& batch, const Fit& fit, std::optional<std::size_t> worst)
{
    // A recording's worst line is always one at which little was measured.
    if (worst && methodOf(batch) == nullptr &&
        std::pow(std::ranges::max(residualsOfPage(fit, *worst)), 2) < 0.5)
        return *worst;
    std::size_t strongest = worst.value_or(0);
    double greatest = 0;
    for (std::size_t page = 0; page < fit.shape.pages; ++page) {
        double power = 0;
        for (std::size_t output = 0; output < fit.shape.outputs; ++output)
            for (std::size_t column = 0; column < fit.shape.columns; ++column)
                power += std::norm(fit.x[fit.entry(page, column, output)] *
                                   fit.columnNorm[page * fit.shape.columns + column]) *
                         coherence(fit, page, output);
        if (fit.excited[page] != 0 && power > greatest) {
            greatest = power;
            strongest = page;
        }
    }
    return strongest;
}

} // namespace

ResidualLine::ResidualLine(std::string name, std::shared_ptr<const Trace> trace)
    : m_name(std::move(name)), m_trace(std::move(trace))
{
    for (std::size_t position = 0; position < m_trace->axis().size(); ++position)
        if (const double value = m_trace->at(position); !std::isnan(value))
            (m_trace->partAt(position) == Trace::Part::Excited ? m_excited : m_unexcited).push_back(value);
    // Noise defeats the prediction of branches, and this sort has none.
    for (std::vector<double>* values : {&m_excited, &m_unexcited})
        boost::sort::pdqsort_branchless(values->begin(), values->end());
}

std::size_t ResidualLine::count(double low, double high, PageCover cover) const
{
    const auto within = [&](const std::vector<double>& values) {
        return std::ranges::lower_bound(values, high) - std::ranges::lower_bound(values, low);
    };
    return within(m_excited) + (cover == PageCover::All ? within(m_unexcited) : 0);
}

Reductions::Reductions(const Batch& batch, const Fit& fit, const std::shared_ptr<const PageAxis>& axis,
                       const Progress& progress)
    : m_batch(batch), m_fit(fit), m_axis(axis)
{
    hasScores = !std::ranges::all_of(fit.score, [](float score) { return std::isnan(score); });
    const std::function<void()> tasks[] = {
        [&] { residuals = residualLines(batch, fit, axis); },
        [&] {
            const bool allExcited = fit.summary.counts.unexcited == 0;
            statistics = {fit.summary.relres,
                          allExcited ? fit.summary.relres : residualStatistics(fit, PageCover::All)};
            worstPage = pageOfWorstResidual(fit);
            tellingPage = pageThatTells(batch, fit, worstPage);
        },
    };
    parallelFor(std::size(tasks), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t task = begin; task < end; ++task)
            tasks[task]();
    });
    // Two cores get through so many in the time of a frame.
    constexpr std::size_t mostUnnoticedProducts = std::size_t{1} << 24;
    if (!batch.readPages && fit.shape.rows * fit.x.size() <= mostUnnoticedProducts)
        return;
    std::ignore = errors(progress);
    if (hasScores) {
        std::ignore = scores();
        std::ignore = marks();
    }
}

const CellMap<float>& Reductions::errors(const Progress& progress) const
{
    const std::scoped_lock lock(m_mutex);
    if (!m_errors) {
        m_errorCells = cellErrors(m_batch, m_fit, progress);
        m_errors.emplace(m_axis, m_fit.shape.rows, m_errorCells, m_fit.excited);
    }
    return *m_errors;
}

const CellMap<float>& Reductions::scores() const
{
    const std::scoped_lock lock(m_mutex);
    return m_scores ? *m_scores : m_scores.emplace(m_axis, m_fit.shape.rows, m_fit.score, m_fit.excited);
}

const CellMap<std::uint8_t>& Reductions::marks() const
{
    const std::scoped_lock lock(m_mutex);
    return m_marks ? *m_marks : m_marks.emplace(m_axis, m_fit.shape.rows, m_fit.outlier, m_fit.excited);
}

} // namespace pagefit
