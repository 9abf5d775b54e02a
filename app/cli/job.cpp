#include "app/cli/job.h"

#include "compute/base/stopwatch.h"
#include "compute/verify/solvers.h"
#include "io/source/array_names.h"

#include <nlohmann/json.hpp>

#include <iostream>

namespace pagefit {

static std::shared_ptr<const Input> openInput(OpenRequest& request, const Progress& progress)
{
    if (request.analysis.solver != "auto" && findSolver(request.analysis.solver).device == Device::Gpu)
        startGpuEarly();
    for (const std::string& change : request.changedInputs)
        std::cerr << "pagefit-cli: " << change << '\n';
    Input input = openAnalysis(request, progress);
    input.recording.reset();
    return std::make_shared<const Input>(std::move(input));
}

std::shared_ptr<const Input> openPages(OpenRequest& request, const Progress& progress)
{
    if (std::optional<RecordingChoice>& recording = request.analysis.import.recording) {
        recording->spectrum.needsRows = true;
        recording->spectrum.processor = Processor::Cpu;
    }
    std::shared_ptr<const Input> input = openInput(request, progress);
    if (input->finished)
        throw InputError(filesText(*request.source) + ": this is a finished response. Name the measurement.");
    return input;
}

Outcome openAndRun(OpenRequest request, const Progress& progress)
{
    std::shared_ptr<const Input> input = openInput(request, progress);
    request.source.reset(); // it may hold a copy of the arrays
    return run(std::move(request.analysis), std::move(input), {}, progress);
}

double writeTimed(const AnalysisOptions& options, const Outcome& outcome, const Progress& progress)
{
    const Stopwatch clock;
    writeResults(options.outputs(), outcome, progress);
    return clock.seconds();
}

ExitStatus finish(Invocation& invocation, const AnalysisOptions& options, const Outcome& outcome,
                  const char* hint)
{
    const double seconds = writeTimed(options, outcome, invocation.progress());
    invocation.print(summaryJson(outcome, seconds),
                     summaryText(outcome) +
                         (options.outputs().empty() ? hint : writtenText(options.outputs())));
    return exitStatusOf(outcome);
}

} // namespace pagefit
