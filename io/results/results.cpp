#include "io/results/results.h"

#include "compute/base/errors.h"
#include "compute/response/response.h"
#include "io/analysis/analysis_file.h"
#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/results/summary.h"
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

template <class Stored, class Values>
std::span<const Stored> bytesAs(const Values& values)
{
    static_assert(sizeof(Stored) == 1 && sizeof(values[0]) == 1);
    return {reinterpret_cast<const Stored*>(values.data()), values.size()};
}

void writeResultDataset(StagedFiles& files, const std::filesystem::path& path, const Results& results,
                        const Progress& progress)
{
    const Fit& fit = results.fit;
    const auto [m, n, k, pages] = fit.shape;
    const std::vector<std::int64_t> pageNumbers(results.batch.pageNumbers.begin(),
                                                results.batch.pageNumbers.end());
    std::vector<double> digits(pages);
    for (std::size_t page = 0; page < pages; ++page)
        digits[page] = fit.digits(page);

    Dataset dataset{.arrays = {{"X", fit.x, {n, k}},
                               {"relres", fit.relres, {k}},
                               {"stderr", fit.standardError, {n, k}},
                               {"rank", fit.rank},
                               {"cond", fit.cond},
                               {"backward_error", fit.backwardError},
                               {"digits", digits},
                               {"status", bytesAs<std::uint8_t>(fit.status)},
                               {"page", pageNumbers},
                               {"axis", results.batch.axis},
                               {"excited", bytesAs<Flag>(fit.excited)}},
                    .texts = {{"settings", settingsJsonText(results)}},
                    .matStruct = "fit"};
    if (!fit.outlier.empty()) {
        dataset.arrays.push_back({"score", fit.score, {m}});
        dataset.arrays.push_back({"outlier", bytesAs<Flag>(fit.outlier), {m}});
    }
    const Buffer<double> radius = confidenceRadii(fit);
    dataset.arrays.push_back({"radius", radius, {n, k}});
    if (!fit.sensitivity.empty())
        dataset.arrays.push_back({"sensitivity", fit.sensitivity, {results.batch.references, n}});
    for (const ExtraResult& extra : results.extras)
        dataset.arrays.push_back(
            {extra.name, extra.values, std::vector<std::size_t>(extra.perOutput ? 1 : 0, k)});
    writeDataset(files, path, dataset, progress);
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
        return writeResultDataset(files, path, results, progress);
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
