#include "app/options/analysis_options.h"

#include "compute/base/parallel.h"
#include "compute/base/platform.h"
#include "io/analysis/values.h"
#include "io/files/paths.h"
#include "io/import/applying.h"
#include "io/results/results.h"

#include <oneapi/tbb/global_control.h>

#include <algorithm>

namespace pagefit {

const OutputKind resultOutputs{"Write .csv, .mat, .npz, .h5, .uff or .pagefit; may be repeated",
                               [](const std::filesystem::path& path) { requireResultFormat(path); }};

AnalysisOptions::AnalysisOptions(Arguments& arguments, OutputKind outputs, SolverOption solver)
    : m_arguments(arguments), m_outputKind(outputs)
{
    arguments.files("Measurement files, or a saved analysis (.pagefit)", m_files);
    if (outputs.help != nullptr) {
        arguments.pathsOption("--out", outputs.help, m_outputs);
        arguments.flag("--overwrite", "Let --out replace a file that holds a measurement", m_overwrite);
    }
    for (const Setting& setting : settingTable())
        if (setting.group < SettingGroup::Model &&
            (setting.name != "solver" || solver == SolverOption::Offered))
            add(setting);
    arguments.group("Limits, which change no bit of the result");
    addThreadsOption(arguments);
    addDeviceOption(arguments);
    arguments.option("--memory-limit", "SIZE", "Such as 512M; larger NPY, NPZ and HDF5 files pass in blocks",
                     [this](const std::string& text) { m_memoryLimit = parseBytes(text); });
}

void AnalysisOptions::offer(SettingGroup group)
{
    for (const Setting& setting : settingTable())
        if (setting.group == group)
            add(setting);
}

void AnalysisOptions::offerApply()
{
    m_arguments.group("Another day's files");
    m_arguments.option("--apply", "ANALYSIS",
                       "Take the settings of a .pagefit file, with FILE in place of its inputs",
                       [this](const std::string& text) { m_applied = pathFromText(text); });
}

OpenRequest AnalysisOptions::requestFor(std::vector<std::filesystem::path> files) const
{
    OpenRequest request = m_applied.empty()
                              ? pagefit::requestFor(std::move(files), m_edits)
                              : requestApplying(loadSettings(m_applied), std::move(files), m_edits);
    request.memoryLimit = m_memoryLimit;
    return request;
}

OpenRequest AnalysisOptions::request() const
{
    if (m_files.empty())
        throw InputError("No file is named. Name the measurement, or see --help.");
    OpenRequest request = requestFor(m_files);
    checkOutputs(request.analysis.filesRead());
    return request;
}

SeriesPlan AnalysisOptions::seriesPlan() const
{
    SeriesPlan plan = planSeries(m_files, m_edits,
                                 m_applied.empty() ? std::nullopt : std::optional(loadSettings(m_applied)));
    plan.memoryLimit = m_memoryLimit;
    checkOutputs(plan.files());
    return plan;
}

void AnalysisOptions::checkOutputs(std::vector<std::filesystem::path> inputs) const
{
    // A series is saved again as it grows.
    std::ranges::remove_copy_if(m_files, std::back_inserter(inputs), isSeriesFile);
    inputs.push_back(m_applied);
    checkTargets(m_outputs, inputs, m_overwrite);
    std::ranges::for_each(m_outputs, m_outputKind.requireFormat);
}

void AnalysisOptions::add(const Setting& setting)
{
    if (setting.name.empty())
        return;
    constexpr std::array groups{"Pages", "Fit",    "Recordings", "A modal test", "Loops and rotors",
                                "Model", "Report", "Series"};
    m_arguments.group(groups.at(static_cast<std::size_t>(setting.group)));
    const auto take = [this, &setting](std::string value) {
        addEdit(m_edits, {setting.name, std::move(value)});
    };
    const std::string name = "--" + setting.name;
    if (setting.kind == ValueKind::Switch)
        m_arguments.flag(name, setting.help, [take] { take({}); });
    else if (setting.repeats)
        m_arguments.repeatedOption(name, setting.valueName, setting.help, take);
    else
        m_arguments.option(name, setting.valueName, setting.help, take);
}

void addThreadsOption(Arguments& arguments)
{
    arguments.option("--threads", "N", "Use at most this many threads", [](const std::string& text) {
        // A program owns its process, so it may limit all of it.
        static const tbb::global_control limit(tbb::global_control::max_allowed_parallelism,
                                               std::min(parseWhole(text), threadCount()));
    });
}

void addDeviceOption(Arguments& arguments)
{
    arguments.option("--device", "N",
                     "The card to use, as 'pagefit-cli solvers' numbers them; by default the best",
                     [](const std::string& text) {
                         setEnvironment("PAGEFIT_DEVICE", std::to_string(parseWhole(text, 0)));
                     });
}

} // namespace pagefit
