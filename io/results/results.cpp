#include "io/results/results.h"

#include "compute/base/errors.h"
#include "io/analysis/analysis_file.h"
#include "io/files/input_file.h"
#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/files/text.h"
#include "io/formats/foreign.h"
#include "io/formats/open_source.h"
#include "io/results/contents/contents.h"
#include "io/results/writers/csv_writer.h"
#include "io/results/writers/shape_writers.h"
#include "io/results/writers/writers.h"

#include <algorithm>

namespace pagefit {
namespace {

bool holdsMeasurement(const std::filesystem::path& path)
{
    try {
        // Text is known by its start, which spares reading it all.
        const InputFile file(path);
        for (const std::string_view start :
             {"page,axis,", "page;axis;", "\"mode\"", "\"series_member\"", "{"})
            if (file.head().starts_with(start))
                return false;
        if (file.head().find("\npagefit") != std::string_view::npos && file.head().starts_with("    -1"))
            return false;
        const Source source = openSource({path});
        return !(source.arrays.empty() && source.skipped.empty() && source.geometry.nodes.empty() &&
                 source.shapes.modes.empty()) &&
               std::ranges::none_of(source.skipped, [](const SkippedItem& item) {
                   return !item.texts.empty() &&
                          item.texts.front().find("\"pagefit_version\"") != std::string::npos;
               });
    } catch (const ForeignFormat&) {
        return true;
    } catch (const InputError&) {
        return false;
    }
}

} // namespace

void checkTargets(const std::vector<std::filesystem::path>& paths,
                  const std::vector<std::filesystem::path>& inputs, bool overwrite)
{
    StagedFiles trial(inputs);
    for (const std::filesystem::path& path : paths) {
        std::ignore = trial.stage(path);
        if (!overwrite && holdsMeasurement(path))
            throw InputError(pathText(path) + ": this file holds a measurement, and no result of pagefit's.",
                             {{"Choose another name, or replace it all the same", {{"overwrite"}}}});
    }
}

void requireResultFormat(const std::filesystem::path& path, bool ofModel)
{
    const std::string extension = outputExtension(path);
    if (!isDatasetFormat(path) && !isAmong(extension, {".csv", ".uff", ".pagefit"}) &&
        (!ofModel || extension != ".vtk"))
        throw InputError(pathText(path) + ": the extension picks the format. End the name in " +
                         (ofModel ? ".csv for the modes, in .mat, .npz or .h5 for the whole model, in .uff, "
                                    ".vtk or .shapes.csv for the shapes, or in .pagefit."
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
        else if (extension == ".vtk")
            writeShapesVtk(stream, outcome);
        else if (extension == ".uff" && outcome.model)
            writeShapesUff(stream, outcome);
        else if (outcome.model && outputExtension(path.stem()) == ".shapes")
            writeShapesCsv(stream, outcome, style);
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
    StagedFiles files(outcome.analysis.filesRead());
    for (const std::filesystem::path& path : paths)
        stageResults(files, path, outcome, progress, style);
    progress.report("Writing", 1);
    files.commit();
}

} // namespace pagefit
