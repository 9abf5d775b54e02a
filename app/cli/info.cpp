#include "app/cli/command.h"
#include "app/options/analysis_options.h"
#include "compute/base/errors.h"
#include "io/analysis/analysis_file.h"
#include "io/files/paths.h"
#include "io/formats/open_source.h"
#include "io/source/array_names.h"
#include "io/source/statistics.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

namespace pagefit {
namespace {

std::vector<std::filesystem::path> measurementsAmong(const std::vector<std::filesystem::path>& named)
{
    if (named.empty())
        throw InputError("No file is named. Name the file to list, or see --help.");
    std::vector<std::filesystem::path> files;
    for (const std::filesystem::path& file : named) {
        const std::vector inputs =
            isAnalysisFile(file) ? loadAnalysis(file).analysis.files : std::vector{file};
        files.insert(files.end(), inputs.begin(), inputs.end());
    }
    return files;
}

/// Leaves out the columns in which only the heading is filled.
std::string arrayTableText(std::vector<std::vector<std::string>> rows)
{
    for (std::size_t column = rows.front().size(); column-- > 0;)
        if (std::all_of(rows.begin() + 1, rows.end(), [&](const auto& row) { return row[column].empty(); }))
            for (std::vector<std::string>& row : rows)
                row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
    return rows.size() > 1 ? tableText(rows) : "There is no numeric array.\n";
}

/// A line for each reason.
std::string skippedText(const std::vector<SkippedItem>& skipped)
{
    std::map<std::string, std::vector<std::string>> namesByReason;
    for (const SkippedItem& item : skipped)
        namesByReason[item.reason].push_back(item.name);
    std::string text;
    for (const auto& [reason, names] : namesByReason)
        text += fmt::format("Skipped ({}): {}\n", reason, fmt::join(names, ", "));
    return text;
}

ExitStatus runInfo(Invocation& invocation)
{
    std::vector<std::filesystem::path> files;
    bool statistics = false;
    invocation.arguments.files("The files to list", files);
    invocation.arguments.flag("--stats", "Read each array, and give its mean modulus", statistics);
    addThreadsOption(invocation.arguments);
    invocation.arguments.parse();

    const Source source = openSource(measurementsAmong(files), invocation.progress());
    Json json{{"arrays", Json::array()}, {"skipped", Json::array()}, {"notes", source.notes}};
    std::vector<std::vector<std::string>> rows{
        {"name", "shape", "type", "unit", "step", "mean modulus", "label"}};
    for (const auto& array : source.arrays) {
        const ArrayInfo& info = array->info;
        const std::optional<double> step = evenStep(*array);
        const double mean = statistics ? meanAbs(*array, invocation.progress()) : 0;
        Json entry{{"name", info.name},   {"shape", info.shape},        {"complex", info.complex},
                   {"type", info.type},   {"unit", info.unit},          {"step", step ? Json(*step) : Json()},
                   {"label", info.label}, {"file", pathText(info.file)}};
        if (statistics)
            entry["mean_abs"] = mean;
        json["arrays"].push_back(std::move(entry));
        rows.push_back({info.name, sizesText(info.shape), info.type, info.unit,
                        step ? fmt::format("{:g}", *step) : "", statistics ? fmt::format("{:g}", mean) : "",
                        info.label.empty() ? info.alias : info.label});
    }
    std::string text = arrayTableText(std::move(rows)) + skippedText(source.skipped);
    for (const SkippedItem& item : source.skipped)
        json["skipped"].push_back({{"name", item.name}, {"reason", item.reason}});
    for (const std::string& note : source.notes)
        text += note + '\n';
    invocation.print(json, text);
    return ExitStatus::Done;
}

} // namespace

const Command infoCommand{"info", "List the arrays that a file holds", "info bearing.mat --stats", runInfo};

} // namespace pagefit
