#pragma once

#include "app/cli/command.h"
#include "app/options/analysis_options.h"
#include "io/import/open_analysis.h"
#include "io/results/contents/summary.h"

/// The steps that the commands share.
namespace pagefit {

/// What the command line names, loaded.
struct Job {
    Analysis analysis; ///< with every open choice filled in
    std::shared_ptr<const Source> source;
    std::shared_ptr<const Input> imported;
    double loadSeconds = 0;

    [[nodiscard]] std::shared_ptr<const Batch> batch() const { return {imported, &imported->batch}; }
};

/// Throws InputError where no file is named.
[[nodiscard]] OpenRequest requestOf(const AnalysisOptions& options);
/// The files that no result may overwrite.
[[nodiscard]] std::vector<std::filesystem::path> inputsOf(const AnalysisOptions& options,
                                                          const OpenRequest& request);

/// Starts the GPU first, if the solver named needs it.
[[nodiscard]] Job loadJob(OpenRequest request, const Progress& progress);
/// Refuses bad paths for results before the long work.
[[nodiscard]] Job loadJob(const AnalysisOptions& options, const std::vector<std::filesystem::path>& outputs,
                          const Progress& progress);

/// Writes the results, all or none.
[[nodiscard]] RunRecord finishJob(const Job& job, const Results& results,
                                  const std::vector<std::filesystem::path>& outputs,
                                  const Progress& progress);

} // namespace pagefit
