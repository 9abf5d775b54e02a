#include "io/results/results.h"

#include "compute/base/errors.h"
#include "io/analysis/analysis_file.h"
#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/files/text.h"
#include "io/results/contents/contents.h"
#include "io/results/writers/csv_writer.h"
#include "io/results/writers/uff_writer.h"

namespace pagefit {

void requireResultFormat(const std::filesystem::path& path, bool ofModel)
{
    const std::string extension = outputExtension(path);
    if (!isDatasetFormat(path) && !isAmong(extension, {".csv", ".pagefit"}) &&
        (ofModel || extension != ".uff"))
        throw InputError(
            pathText(path) + ": the extension picks the format. End the name in " +
            (ofModel ? ".csv for the modes, in .mat, .npz or .h5 for the whole model, or in .pagefit."
                     : ".csv, .mat, .npz, .h5, .uff or .pagefit."));
}

void stageResults(StagedFiles& files, const std::filesystem::path& path, const Outcome& outcome,
                  const Progress& progress, CsvStyle style)
{
    requireResultFormat(path, outcome.model != nullptr);
    const std::string extension = outputExtension(path);
    if (isDatasetFormat(path))
        return writeDataset(files, path,
                            outcome.model ? modelDataset(outcome, extension == ".mat" ? Layout::PagesLast
                                                                                      : Layout::PagesFirst)
                                          : resultDataset(outcome),
                            progress);
    files.write(path, [&](std::ostream& stream) {
        if (extension == ".pagefit")
            stream << analysisFileText(path, outcome.analysis);
        else if (extension == ".uff")
            writeUff(stream, outcome, progress);
        else if (outcome.model)
            writeModesCsv(stream, outcome, style);
        else
            writeCsv(stream, outcome, style, progress);
    });
}

void writeResults(const std::vector<std::filesystem::path>& paths, const Outcome& outcome,
                  const Progress& progress, CsvStyle style)
{
    StagedFiles files(outcome.analysis.files);
    for (const std::filesystem::path& path : paths)
        stageResults(files, path, outcome, progress, style);
    progress.report("Writing", 1);
    files.commit();
}

} // namespace pagefit
