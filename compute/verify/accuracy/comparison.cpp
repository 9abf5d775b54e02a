#include "compute/verify/accuracy/comparison.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/pages/exclusion.h"
#include "compute/pages/provenance.h"
#include "compute/solve/batch_driver.h"
#include "compute/solve/check/careful.h"
#include "compute/solve/solver_choice.h"
#include "compute/verify/accuracy/distance.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pagefit {
namespace {

/// Bounds on errors hold for unit-norm columns. This is the most by which the user's units can enlarge one.
double unitsFactor(const Fit& reference, std::size_t page)
{
    const std::size_t n = reference.shape.columns;
    const std::span norms(&reference.columnNorm[page * n], n);
    const double least = *std::min_element(norms.begin(), norms.end());
    const std::span x = answerOf(reference, page);
    double weighted = 0;
    double plain = 0;
    for (std::size_t entry = 0; entry < x.size(); ++entry) {
        weighted = std::hypot(weighted, std::abs(x[entry]) * (norms[entry % n] / least));
        plain = std::hypot(plain, std::abs(x[entry]));
    }
    return plain == 0 ? 1 : weighted / plain;
}

/// The reference's bound on its own error, rescaled to the largest backward error that passes the check.
double allowedError(const Fit& reference, std::size_t page, double backwardLimit)
{
    constexpr double floor = 0x1p-51;
    const double sensitivity = reference.errorBound[page] / (2 * reference.backwardError[page] + floor);
    return (2 * backwardLimit + floor) * sensitivity * unitsFactor(reference, page);
}

void tallyScore(SolverScore& score, const Fit& fit)
{
    double squares = 0;
    std::size_t measured = 0;
    std::pair<bool, double> worst{false, -1};
    for (std::size_t page = 0; page < score.error.size(); ++page) {
        if (score.status[page] == PageStatus::NonFinite)
            continue;
        const double error = score.error[page];
        const bool failed = score.status[page] == PageStatus::Failed;
        const bool unanswered = std::isnan(relativeDistance(answerOf(fit, page), answerOf(fit, page)));
        const bool beyond = error > score.allowed[page];
        const bool wrong = failed || unanswered || beyond;
        score.failed += failed ? 1 : 0;
        score.unanswered += unanswered ? 1 : 0;
        score.beyond += beyond ? 1 : 0;
        score.wrong += wrong ? 1 : 0;
        if (const std::pair rank{wrong, std::isnan(error) ? -1 : error}; rank > worst) {
            worst = rank;
            score.worstPage = page;
        }
        if (!std::isnan(error)) {
            score.maxError = std::fmax(score.maxError, error);
            squares += error * error;
            ++measured;
        }
    }
    if (measured > 0)
        score.rmsError = std::sqrt(squares / static_cast<double>(measured));
}

std::vector<const SolverEntry*> runnableSolvers(const Batch& batch, const std::vector<std::string>& names,
                                                std::vector<SkippedSolver>& skipped)
{
    std::vector<const SolverEntry*> runnable;
    std::set<const SolverEntry*> seen;
    for (const std::string& name : names.empty() ? usualSolvers(structureOf(batch)) : names) {
        const SolverEntry& entry =
            *solverMeant(name, batch, Workload::Refits, false, {.solvers = solverTable()}).solver;
        if (!seen.insert(&entry).second)
            continue;
        if (const std::string reason = entry.unavailable(); !reason.empty() && !names.empty())
            throw InputError(
                fmt::format("The solver '{}' cannot run here: {}. Choose another.", name, reason));
        if (std::string reason = whyNot(entry.name, batch); !reason.empty())
            skipped.push_back({std::string(entry.name), std::move(reason)});
        else
            runnable.push_back(&entry);
    }
    if (runnable.empty())
        throw InputError(fmt::format("The solver '{}' cannot take these pages: {}. Choose another.",
                                     skipped.front().name, skipped.front().reason));
    return runnable;
}

} // namespace

bool SolverScore::anyJudged() const
{
    return std::ranges::any_of(status, [](PageStatus page) { return page != PageStatus::NonFinite; });
}

bool Comparison::anyWrong() const
{
    return std::ranges::any_of(scores, [](const SolverScore& score) { return score.wrong > 0; });
}

std::vector<std::string> usualSolvers(Structure structure)
{
    std::vector<std::string> names;
    for (const SolverEntry& entry : solverTable())
        if (entry.role != SolverRole::Reference && entry.structure == structure)
            names.emplace_back(entry.name);
    return names;
}

std::string whyNot(std::string_view solver, const Batch& batch)
{
    const SolverEntry& entry = findSolver(solver);
    const std::string reason = entry.unavailable();
    return reason.empty() ? entry.refuses(batch) : reason;
}

Fit timedFit(const SolverEntry& solver, const Batch& batch, const std::set<std::size_t>& excludedRows,
             const Progress& progress)
{
    const std::vector<std::uint8_t> excluded = exclusionFlags(batch, excludedRows);
    // The first call of a GPU routine loads its code, which can take longer than the whole batch.
    if (solver.device == Device::Gpu && batch.shape.pages > 1)
        withBlock(batch, {0, 1}, [&](const PageBlock& page) {
            Fit unused = makeFit(page.shape);
            solver.make({page.shape, page.toeplitz}, {})->fit(page, unused);
        });
    Fit fit = makeFit(batch.shape);
    fit.solver = solver.name;
    fit.options.excludedRows = excludedRows;
    const std::string stage = fmt::format("Running {}", solver.name);
    const Progress named{[&](std::string_view, double fraction) { progress.report(stage, fraction); }};
    fit.seconds = BatchDriver(batch, solver.make(batch, {})).fit({excluded, {}}, named, fit);
    return fit;
}

SolverScore scoreAgainst(const Fit& fit, const Fit& reference, bool singlePrecision)
{
    const Shape shape = fit.shape;
    const double limit = backwardErrorLimit(shape.rows - fit.options.excludedRows.size(), shape.columns,
                                            singlePrecision ? Precision::Single : Precision::Double);
    SolverScore score;
    score.singlePrecision = singlePrecision;
    score.status.assign(fit.status.begin(), fit.status.end());
    score.error.assign(shape.pages, noValue);
    score.allowed.assign(shape.pages, noValue);
    parallelFor(shape.pages, 256, [&](std::size_t begin, std::size_t end) {
        for (std::size_t page = begin; page < end; ++page) {
            if (reference.status[page] != PageStatus::Ok)
                continue;
            score.error[page] = relativeDistance(answerOf(fit, page), answerOf(reference, page));
            score.allowed[page] = allowedError(reference, page, limit);
        }
    });
    tallyScore(score, fit);
    return score;
}

Comparison compareSolvers(const Batch& batch, const std::vector<std::string>& solvers,
                          const std::set<std::size_t>& excludedRows, const Progress& progress)
{
    if (methodOf(batch) != nullptr && batch.provenance->rows == Subject::Lines)
        throw InputError("Solvers are compared on plain pages, and the local method fits models instead.",
                         {{"Compare them on segments", {{"method", "segments"}}}});
    Comparison comparison{batch.shape, excludedRows, batch.references > 0};
    const auto runnable = runnableSolvers(batch, solvers, comparison.skipped);

    const Fit reference = timedFit(findSolver("reference"), batch, excludedRows, progress);
    comparison.nonFinitePages = std::ranges::count(reference.status, PageStatus::NonFinite);
    comparison.unmeasuredPages = std::ranges::count(reference.status, PageStatus::RankDeficient) +
                                 std::ranges::count(reference.status, PageStatus::Failed);

    for (const SolverEntry* entry : runnable) {
        const Fit fit = timedFit(*entry, batch, excludedRows, progress);
        SolverScore score = scoreAgainst(fit, reference, entry->precision == Precision::Single);
        score.name = entry->name;
        score.seconds = fit.seconds;
        comparison.scores.push_back(std::move(score));
    }
    return comparison;
}

} // namespace pagefit
