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

    Arguments& arguments = invocation.arguments;
    arguments.option("--solvers", "a,b",
                     "Names from 'pagefit-cli solvers'; by default all that suit the pages",
                     [&](const std::string& text) {
                         solvers = parseList(text);
                         for (const std::string& name : solvers)
                             if (name != "auto")
                                 std::ignore = findSolver(name);
                     });
    AnalysisOptions options(arguments,
                            {"Write each page's errors as .csv, .mat, .npz or .h5, or the summary as .json",
                             requireComparisonFormat},
                            AnalysisOptions::SolverOption::NotOffered);
    arguments.parse();

    OpenRequest request = options.request();
    if (solvers.empty())
        startGpuEarly();
    const std::shared_ptr<const Input> input = openPages(request, invocation.progress());
    request.source.reset();
    const Batch& batch = input->batch;
    const Comparison comparison =
        compareSolvers(batch, solvers, request.analysis.options.excludedRows, invocation.progress());
    const ComparisonResults results{request.analysis, batch, comparison};
    writeComparison(options.outputs(), results, invocation.progress());
    invocation.print(comparisonJson(results),
                     comparisonText(comparison, batch) + writtenText(options.outputs()));
    return comparison.anyWrong() ? ExitStatus::CheckFailed : ExitStatus::Done;
}

} // namespace

const Command compareCommand{
    "compare", "Run solvers against a 32-digit reference, and tell rounding from wrong answers",
    "compare bearing.mat --solvers cpu,eigen,eigen-normal --out errors.csv", runCompare};

} // namespace pagefit
