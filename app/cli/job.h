#pragma once

#include "app/cli/command.h"
#include "app/options/analysis_options.h"
#include "io/results/contents/contents.h"
#include "io/results/results.h"

/// The steps that the commands share.
namespace pagefit {

/// Both start the GPU first, if the solver named needs it. This one throws InputError for a finished
/// response.
[[nodiscard]] std::shared_ptr<const Input> openPages(OpenRequest& request, const Progress& progress);
[[nodiscard]] Outcome openAndRun(OpenRequest request, const Progress& progress);

/// Writes the results, all or none, and returns the seconds that took.
[[nodiscard]] double writeTimed(const AnalysisOptions& options, const Outcome& outcome,
                                const Progress& progress);

/// Writes the results and prints the summary, with `hint` where no file was asked for.
[[nodiscard]] ExitStatus finish(Invocation& invocation, const AnalysisOptions& options,
                                const Outcome& outcome, const char* hint);

} // namespace pagefit
