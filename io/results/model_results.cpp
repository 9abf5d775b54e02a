#include "io/results/model_results.h"

#include "compute/base/errors.h"
#include "io/analysis/analysis_file.h"
#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/results/writers/csv_writer.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

std::string modesCsv(const ModelResults& results, CsvStyle style)
{
    std::string text;
    for (const char* name : {"mode", "frequency", "frequency_stderr", "damping", "damping_stderr", "pole_re",
                             "pole_im", "rank", "remark"})
        appendCsvText(text, name, style);
    for (const auto& [word, channels] :
         {std::pair{"shape", &results.response.outputs}, {"participation", &results.response.inputs}})
        for (const Channel& channel : *channels)
            for (const char* part : {"re", "im"})
                appendCsvText(text, fmt::format("{}_{}_{}", word, channel.name, part), style);
    endCsvLine(text);
    double number = 0;
    for (const Mode& mode : results.model.modes) {
        for (const double value :
             {++number, mode.frequency, mode.frequencyError, mode.damping, mode.dampingError,
              mode.pole.real(), mode.pole.imag(), static_cast<double>(mode.rank)})
            appendCsvNumber(text, value, style);
        appendCsvText(text, mode.remark(), style);
        for (const std::vector<Complex>* values : {&mode.shape, &mode.participation})
            for (const Complex value : *values) {
                appendCsvNumber(text, value.real(), style);
                appendCsvNumber(text, value.imag(), style);
            }
        endCsvLine(text);
    }
    return text;
}

void requireModelFormat(const std::filesystem::path& path)
{
    if (const std::string extension = outputExtension(path);
        !isDatasetFormat(path) && extension != ".csv" && extension != ".pagefit")
        throw InputError(pathText(path) +
                         ": the extension picks the format. End the name in .csv for the modes, in "
                         ".mat, .npz or .h5 for the whole model, or in .pagefit.");
}

} // namespace

void checkModelPaths(const std::vector<std::filesystem::path>& paths,
                     const std::vector<std::filesystem::path>& inputs)
{
    StagedFiles trial(inputs);
    for (const std::filesystem::path& path : paths) {
        requireModelFormat(path);
        std::ignore = trial.stage(path);
    }
}

void writeModelResults(const std::vector<std::filesystem::path>& paths, const ModelResults& results,
                       const Progress& progress, CsvStyle style)
{
    StagedFiles files(results.analysis.files);
    for (const std::filesystem::path& path : paths) {
        requireModelFormat(path);
        const std::string extension = outputExtension(path);
        if (isDatasetFormat(path))
            writeDataset(files, path,
                         modelDataset(results, extension == ".mat" ? Layout::PagesLast : Layout::PagesFirst),
                         progress);
        else
            files.write(path, extension == ".csv" ? modesCsv(results, style)
                                                  : analysisFileText(path, results.analysis));
    }
    progress.report("Writing", 1);
    files.commit();
}

} // namespace pagefit
