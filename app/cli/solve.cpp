#include "app/cli/job.h"

namespace pagefit {
namespace {

ExitStatus runSolve(Invocation& invocation)
{
    AnalysisOptions options(invocation.arguments, resultOutputs);
    options.offerApply();
    invocation.arguments.parse();
    return finish(invocation, options, openAndRun(options.request(), invocation.progress()),
                  "\nTo keep the results, add an option such as --out results.csv.\n");
}

} // namespace

const Command solveCommand{"solve", "Fit A X ≈ B on every page, and check each answer",
                           "solve bearing.mat --outliers mark --out results.csv --out results.mat", runSolve};

} // namespace pagefit
