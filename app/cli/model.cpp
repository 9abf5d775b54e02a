#include "app/cli/response_job.h"
#include "compute/base/stopwatch.h"
#include "io/results/model_results.h"

namespace pagefit {
namespace {

ExitStatus runModel(Invocation& invocation)
{
    std::vector<std::filesystem::path> outputs;
    invocation.arguments.pathsOption(
        "--out", "Write the modes as .csv, the model as .mat, .npz or .h5, or .pagefit; may be repeated",
        outputs);
    AnalysisOptions options(invocation.arguments);
    options.offer(SettingGroup::Model);
    options.offerApply();
    invocation.arguments.parse();

    const OpenRequest request = requestOf(options);
    checkModelPaths(outputs, inputsOf(options, request));
    ResponseJob job = loadResponse(request, invocation.progress());
    const Stopwatch clock;
    const Model model = fitModel(job.response, job.analysis.model, invocation.progress());
    job.json["seconds"]["model"] = clock.seconds();
    writeModelResults(outputs, {job.analysis, job.response, model}, invocation.progress());

    const Json own = modelJson(job.response, model);
    for (const auto& item : own.items())
        if (Json& value = job.json[item.key()]; value.is_array())
            value.insert(value.end(), item.value().begin(), item.value().end());
        else
            value = item.value();
    std::string text = job.text + '\n' + summaryText(modelLines(model), model.findings) + '\n';
    text += model.modes.empty() ? "No pole stands out from the noise.\n"
                                : tableText(modeTable(model)) + "The intervals are of 95%.\n";
    text += outputs.empty()
                ? "\nTo keep the model, add an option such as --out model.mat or --out modes.csv.\n"
                : '\n' + writtenText(outputs);
    invocation.print(job.json, text);
    return job.status;
}

} // namespace

const Command modelCommand{"model", "Find the modes of a response, and a state-space model",
                           "model bearing.mat --out modes.csv --out model.mat", runModel};

} // namespace pagefit
