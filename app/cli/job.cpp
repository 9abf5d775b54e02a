#include "app/cli/job.h"

#include "compute/base/stopwatch.h"
#include "compute/verify/solvers.h"

#include <iostream>

namespace pagefit {

OpenRequest requestOf(const AnalysisOptions& options)
{
    if (options.files().empty())
        throw InputError("No file is named. Name the measurement, or see --help.");
    return options.requestFor(options.files());
}

std::vector<std::filesystem::path> inputsOf(const AnalysisOptions& options, const OpenRequest& request)
{
    std::vector<std::filesystem::path> inputs = options.files();
    inputs.insert(inputs.end(), request.analysis.files.begin(), request.analysis.files.end());
    if (!options.applied().empty())
        inputs.push_back(options.applied());
    return inputs;
}

Job loadJob(OpenRequest request, const Progress& progress)
{
    const Stopwatch clock;
    if (request.analysis.solver != "auto" && findSolver(request.analysis.solver).device == Device::Gpu)
        startGpuEarly();
    for (const std::string& change : request.changedInputs)
        std::cerr << "pagefit-cli: " << change << '\n';
    auto imported = std::make_shared<Input>(openAnalysis(request, progress));
    imported->recording.reset();
    return {std::move(request.analysis), std::move(request.source), std::move(imported), clock.seconds()};
}

Job loadJob(const AnalysisOptions& options, const std::vector<std::filesystem::path>& outputs,
            const Progress& progress)
{
    OpenRequest request = requestOf(options);
    checkResultPaths(outputs, inputsOf(options, request));
    return loadJob(std::move(request), progress);
}

RunRecord finishJob(const Job& job, const Results& results, const std::vector<std::filesystem::path>& outputs,
                    const Progress& progress)
{
    const Stopwatch clock;
    writeResults(outputs, results, progress);
    return {job.imported->notes, job.loadSeconds, clock.seconds()};
}

} // namespace pagefit
