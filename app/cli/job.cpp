#include "app/cli/job.h"

#include "app/cli/interruption.h"
#include "compute/base/stopwatch.h"
#include "compute/verify/solvers.h"
#include "io/formats/open_source.h"

#include <iostream>

namespace pagefit {

Job loadJob(const AnalysisOptions& options, const std::vector<std::filesystem::path>& outputs,
            const Progress& progress)
{
    if (options.files().empty())
        throw InputError("No file is named. Name the measurement, or see --help.");
    const Stopwatch clock;
    SavedAnalysis saved = options.resolve();
    if (saved.analysis.solver != "auto" && findSolver(saved.analysis.solver).device == Device::Gpu)
        startGpuEarly();
    for (const std::string& change : saved.changedInputs)
        std::cerr << "pagefit-cli: " << change << '\n';

    Job job{.analysis = std::move(saved.analysis),
            .inputs = options.files(),
            .changedInputs = std::move(saved.changedInputs)};
    job.inputs.insert(job.inputs.end(), job.analysis.files.begin(), job.analysis.files.end());
    checkResultPaths(outputs, job.inputs);
    job.source = openSource(job.analysis.files, progress, options.memoryLimit());
    Imported imported = importBatch(job.source, job.analysis.import, progress, options.memoryLimit());
    imported.recording.reset();
    for (const std::string& change : job.changedInputs)
        imported.batch.findings.push_back(
            {"input-changed", Topic::Measurement, Severity::Caution, "The input has changed.", change});
    job.imported = std::make_shared<const Imported>(std::move(imported));
    job.analysis.files = job.source.files;
    job.analysis.import = job.imported->settings;
    job.loadSeconds = clock.seconds();
    return job;
}

RunRecord finishJob(const Job& job, Fit& fit, const std::vector<std::filesystem::path>& outputs,
                    const Progress& progress)
{
    const Stopwatch clock;
    const DeferredInterruption interruption;
    writeResults(outputs, {job.analysis, job.imported->batch, fit}, DeferredInterruption::watch(progress));
    return {job.imported->notes, job.loadSeconds, clock.seconds()};
}

} // namespace pagefit
