#pragma once

#include "app/cli/command.h"
#include "app/options/analysis_options.h"
#include "io/import/import.h"
#include "io/results/summary.h"

/// The steps that solve, audit and compare share.
namespace pagefit {

/// What the command line names, loaded.
struct Job {
    Analysis analysis;                         ///< with every open choice filled in
    std::vector<std::filesystem::path> inputs; ///< never to be overwritten: its files, and a .pagefit file
    Source source;
    std::shared_ptr<const Imported> imported;
    std::vector<std::string> changedInputs;
    double loadSeconds = 0;

    [[nodiscard]] std::shared_ptr<const Batch> batch() const { return {imported, &imported->batch}; }
};

/// Refuses bad paths for results before the long work, and starts the GPU if the solver named needs it.
[[nodiscard]] Job loadJob(const AnalysisOptions& options, const std::vector<std::filesystem::path>& outputs,
                          const Progress& progress);

/// Adds a warning to the fit for each input that has changed, and writes the results, all or none.
[[nodiscard]] RunRecord finishJob(const Job& job, Fit& fit, const std::vector<std::filesystem::path>& outputs,
                                  const Progress& progress);

} // namespace pagefit
