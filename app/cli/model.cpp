#include "app/cli/job.h"

namespace pagefit {
namespace {

ExitStatus runModel(Invocation& invocation)
{
    AnalysisOptions options(invocation.arguments,
                            {"Write the modes as .csv, the model as .mat, .npz or .h5, the shapes as .uff, "
                             ".vtk or .shapes.csv, or .pagefit; may be repeated",
                             [](const std::filesystem::path& path) { requireResultFormat(path, true); }});
    options.offer(SettingGroup::Model);
    options.offerApply();
    invocation.arguments.parse();
    const Progress progress = invocation.progress();
    return finish(invocation, options, withModel(openAndRun(options.request(), progress), progress),
                  "\nTo keep the model, add an option such as --out model.mat or --out modes.csv.\n");
}

} // namespace

const Command modelCommand{"model", "Find the modes of a response, and a state-space model",
                           "model bearing.mat --out modes.csv --out model.mat", runModel};

} // namespace pagefit
