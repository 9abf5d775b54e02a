#include "app/cli/job.h"

#include "compute/base/stopwatch.h"
#include "compute/verify/solvers.h"
#include "io/import/open_analysis.h"

#include <iostream>

namespace pagefit {

Job loadJob(const AnalysisOptions& options, const std::vector<std::filesystem::path>& outputs,
            const Progress& progress)
{
    if (options.files().empty())
        throw InputError("No file is named. Name the measurement, or see --help.");
    const Stopwatch clock;
    OpenRequest request = requestFor(options.files(), options.edits());
    request.memoryLimit = options.memoryLimit();
    if (request.analysis.solver != "auto" && findSolver(request.analysis.solver).device == Device::Gpu)
        startGpuEarly();
    for (const std::string& change : request.changedInputs)
        std::cerr << "pagefit-cli: " << change << '\n';

    std::vector<std::filesystem::path> inputs = options.files();
    inputs.insert(inputs.end(), request.analysis.files.begin(), request.analysis.files.end());
    checkResultPaths(outputs, inputs);
    auto imported = std::make_shared<Imported>(openAnalysis(request, progress));
    imported->recording.reset();
    return {std::move(request.analysis), std::move(request.source), std::move(imported), clock.seconds()};
}

RunRecord finishJob(const Job& job, const Results& results, const std::vector<std::filesystem::path>& outputs,
                    const Progress& progress)
{
    const Stopwatch clock;
    writeResults(outputs, results, progress);
    return {job.imported->notes, job.loadSeconds, clock.seconds()};
}

} // namespace pagefit
