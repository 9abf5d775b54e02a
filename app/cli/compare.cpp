#include "app/cli/job.h"
#include "compute/verify/accuracy/verdicts.h"
#include "io/analysis/values.h"
#include "io/results/accuracy_reports.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace pagefit {
namespace {

std::string errorCell(double error)
{
    return std::isnan(error) ? "-" : fmt::format("{:.1e}", error);
}

std::string comparisonText(const Comparison& comparison, const Batch& batch)
{
    std::vector<std::vector<std::string>> rows{
        {"solver", "ms", "largest error", "RMS error", "failed", "verdict"}};
    std::string details;
    for (const SolverScore& score : comparison.scores) {
        rows.push_back({score.name, fmt::format("{:.2f}", 1000 * score.seconds), errorCell(score.maxError),
                        errorCell(score.rmsError), std::to_string(score.failed), shortVerdict(score)});
        if (score.wrong > 0)
            details += verdictOn(score, batch) + '\n';
    }
    for (const SkippedSolver& solver : comparison.skipped)
        rows.push_back({solver.name, "-", "-", "-", "-", "not run: " + solver.reason});
    return fmt::format("Pages of {} against the reference:\n\n{}\n{}\n{}", shapeText(batch.shape),
                       tableText(rows), verdictOn(comparison), details);
}

ExitStatus runCompare(Invocation& invocation)
{
    std::vector<std::string> solvers;
    std::vector<std::filesystem::path> outputs;
    Arguments& arguments = invocation.arguments;
    arguments.option("--solvers", "a,b",
                     "Names from 'pagefit-cli solvers'; by default all that suit the pages",
                     [&](const std::string& text) {
                         solvers = parseList(text);
                         for (const std::string& name : solvers)
                             if (name != "auto")
                                 std::ignore = findSolver(name);
                     });
    arguments.pathsOption(
        "--out", "Write each page's errors as .csv, .mat, .npz or .h5, or the summary as .json", outputs);
    const AnalysisOptions options(arguments, AnalysisOptions::SolverOption::NotOffered);
    arguments.parse();

    checkComparisonPaths(outputs, options.files());
    if (solvers.empty())
        startGpuEarly();
    Job job = loadJob(options, {}, invocation.progress());
    job.source = {};
    const Batch& batch = job.imported->batch;
    const Comparison comparison =
        compareSolvers(batch, solvers, job.analysis.options.excludedRows, invocation.progress());
    const ComparisonResults results{job.analysis, batch, comparison};
    writeComparison(outputs, results, invocation.progress());
    invocation.print(comparisonJson(results), comparisonText(comparison, batch) + writtenText(outputs));
    return comparison.anyWrong() ? ExitStatus::CheckFailed : ExitStatus::Done;
}

} // namespace

const Command compareCommand{
    "compare", "Run solvers against a 32-digit reference, and tell rounding from wrong answers",
    "compare bearing.mat --solvers cpu,eigen,eigen-normal --out errors.csv", runCompare};

} // namespace pagefit
