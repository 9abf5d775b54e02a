#include "app/cli/job.h"
#include "compute/fit/fitter.h"
#include "compute/verify/solvers.h"

#include <nlohmann/json.hpp>

namespace pagefit {
namespace {

ExitStatus runSolve(Invocation& invocation)
{
    std::vector<std::filesystem::path> outputs;
    addResultsOption(invocation.arguments, outputs);
    AnalysisOptions options(invocation.arguments);
    options.offerApply();
    invocation.arguments.parse();

    Job job = loadJob(options, outputs, invocation.progress());
    job.source = {}; // it may hold a copy of the arrays
    const Fit fit = Fitter(job.batch(), job.analysis.solver, Workload::OneFit, {.solvers = solverTable()})
                        .fit(job.analysis.options, invocation.progress());
    const Results results{job.analysis, job.imported->batch, fit};
    const RunRecord run = finishJob(job, results, outputs, invocation.progress());
    const std::string written = outputs.empty()
                                    ? "\nTo keep the results, add an option such as --out results.csv.\n"
                                    : writtenText(outputs);
    invocation.print(summaryJson(results, run), summaryText(results, run) + written);
    return exitStatusOf(fit);
}

} // namespace

const Command solveCommand{"solve", "Fit A X ≈ B on every page, and check each answer",
                           "solve bearing.mat --outliers mark --out results.csv --out results.mat", runSolve};

} // namespace pagefit
