#include "io/results/results.h"

#include "compute/base/errors.h"
#include "io/analysis/analysis_file.h"
#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/results/result_dataset.h"
#include "io/results/writers/csv_writer.h"
#include "io/results/writers/dataset.h"
#include "io/results/writers/uff_writer.h"

#include <algorithm>
#include <array>

namespace pagefit {
namespace {

/// A result format that is written as one stream. The others are those of writeDataset().
struct StreamedFormat {
    std::string_view extension;
    void (*write)(std::ostream& stream, const std::filesystem::path& path, const Results& results,
                  CsvStyle style, const Progress& progress);
};

constexpr std::array streamedFormats{
    StreamedFormat{".csv", [](auto& stream, auto& /*path*/, auto& results, auto style,
                              auto& progress) { writeCsv(stream, results, style, progress); }},
    StreamedFormat{".uff", [](auto& stream, auto& /*path*/, auto& results, auto /*style*/,
                              auto& progress) { writeUff(stream, results, progress); }},
    StreamedFormat{".pagefit",
                   [](auto& stream, auto& path, auto& results, auto /*style*/, auto& /*progress*/) {
                       stream << analysisFileText(path, results.analysis);
                   }},
};

const StreamedFormat& streamedFormatOf(const std::filesystem::path& path)
{
    const auto* format =
        std::ranges::find(streamedFormats, outputExtension(path), &StreamedFormat::extension);
    if (format == streamedFormats.end())
        throw InputError(pathText(path) + ": the extension picks the format. End the name in .csv, .mat, "
                                          ".npz, .h5, .uff or .pagefit.");
    return *format;
}

} // namespace

void checkResultPaths(const std::vector<std::filesystem::path>& paths,
                      const std::vector<std::filesystem::path>& inputs)
{
    StagedFiles trial(inputs);
    for (const std::filesystem::path& path : paths) {
        std::ignore = trial.stage(path);
        if (!isDatasetFormat(path))
            streamedFormatOf(path);
    }
}

void stageResults(StagedFiles& files, const std::filesystem::path& path, const Results& results,
                  const Progress& progress, CsvStyle style)
{
    if (isDatasetFormat(path))
        return writeDataset(files, path, resultDataset(results), progress);
    const StreamedFormat& format = streamedFormatOf(path);
    files.write(path, [&](std::ostream& stream) { format.write(stream, path, results, style, progress); });
}

void writeResults(const std::vector<std::filesystem::path>& paths, const Results& results,
                  const Progress& progress, CsvStyle style)
{
    StagedFiles files(results.analysis.files);
    for (const std::filesystem::path& path : paths)
        stageResults(files, path, results, progress, style);
    progress.report("Writing", 1);
    files.commit();
}

} // namespace pagefit
