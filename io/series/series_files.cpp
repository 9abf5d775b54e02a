#include "io/series/series_files.h"

#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/files/text.h"
#include "io/results/contents/series_contents.h"
#include "io/results/writers/csv_writer.h"

namespace pagefit {
namespace {

/// A line for each member and mode, and one for a member that has none.
std::string seriesCsv(const Series& series, CsvStyle style)
{
    std::string text;
    for (const char* name : {"series_member", "name", "by", "value", "speed", "date", "mode", "frequency",
                             "frequency_stderr", "damping", "damping_stderr", "changed", "whirl", "error"})
        appendCsvText(text, name, style);
    endCsvLine(text);
    for (std::size_t index = 0; index < series.members.size(); ++index) {
        const Member& member = series.members[index];
        const Conditions conditions = member.outcome ? member.outcome->response.conditions : Conditions();
        const auto addLine = [&](double mode, const Sighting& seen, double changed, Whirl whirl) {
            appendCsvNumber(text, static_cast<double>(index + 1), style);
            appendCsvText(text, member.name, style);
            appendCsvText(text, series.by, style);
            appendCsvNumber(text, member.value.value_or(NAN), style);
            appendCsvNumber(text, conditions.speed.value_or(NAN), style);
            appendCsvText(text, conditions.date, style);
            for (const double value :
                 {mode, seen.frequency, seen.frequencyError, seen.damping, seen.dampingError, changed})
                appendCsvNumber(text, value, style);
            appendCsvText(text, whirlName(whirl), style);
            appendCsvText(text, member.error, style);
            endCsvLine(text);
        };
        const std::size_t before = text.size();
        double number = 0;
        for (const Track& track : series.tracks)
            if (++number; const std::optional<Sighting>& seen = track.members[index])
                addLine(number, *seen, track.changed() ? 1 : 0, track.whirl);
        if (text.size() == before)
            addLine(NAN, {0, NAN, NAN, NAN, NAN}, NAN, Whirl::None);
    }
    return text;
}

} // namespace

void requireSeriesFormat(const std::filesystem::path& path)
{
    if (!isDatasetFormat(path) && !isAmong(outputExtension(path), {".csv", ".pagefit"}))
        throw InputError(
            pathText(path) +
            ": the extension picks the format. End the name in .csv, .mat, .npz, .h5 or .pagefit.");
}

void stageSeries(StagedFiles& files, const std::filesystem::path& path, const SeriesPlan& plan,
                 const Series& series, const Progress& progress, CsvStyle style)
{
    requireSeriesFormat(path);
    if (!isDatasetFormat(path))
        return files.write(path, outputExtension(path) == ".csv" ? seriesCsv(series, style)
                                                                 : seriesFileText(path, plan));
    Dataset dataset = seriesDataset(series, 1);
    std::erase_if(dataset.arrays,
                  [](const DatasetArray& array) { return array.perPage() == 0 || array.pages() == 0; });
    writeDataset(files, path, dataset, progress);
}

void writeSeries(const std::vector<std::filesystem::path>& paths, const SeriesPlan& plan,
                 const Series& series, const Progress& progress, CsvStyle style)
{
    StagedFiles files(plan.files());
    for (const std::filesystem::path& path : paths)
        stageSeries(files, path, plan, series, progress, style);
    progress.report("Writing", 1);
    files.commit();
}

} // namespace pagefit
