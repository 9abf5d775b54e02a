#include "compute/base/build_info.h"
#include "compute/pages/places.h"
#include "compute/pages/provenance.h"
#include "compute/response/loop.h"
#include "io/analysis/analysis_json.h"
#include "io/analysis/setting_names.h"
#include "io/files/paths.h"
#include "io/results/contents/summary.h"

#include <nlohmann/json.hpp>

namespace pagefit {
namespace {

Json inputFilesJson(const Analysis& analysis)
{
    Json files = Json::array();
    for (const std::filesystem::path& file : analysis.files)
        files.push_back(pathText(file));
    return files;
}

template <class Rows>
Json rowNumbersJson(const Rows& rows)
{
    Json numbers = Json::array();
    for (const std::size_t row : rows)
        numbers.push_back(row + 1);
    return numbers;
}

Json placedFindingJson(const Batch& batch, const Finding& finding)
{
    const Evidence& evidence = finding.evidence;
    Json entry = findingJson(finding);
    if (!evidence.pages.empty())
        entry["page"] = batch.pageNumbers[evidence.pages.front()];
    if (!evidence.rows.empty())
        entry["row"] = evidence.rows.front() + 1;
    if (!evidence.channels.empty())
        entry["channels"] = evidence.channels;
    return entry;
}

Json findingsJson(const Results& results, bool onlyWarnings)
{
    Json list = Json::array();
    for (const Finding& finding : results.fit.summary.findings)
        if (onlyWarnings ? finding.isWarning() : !finding.folded)
            list.push_back(placedFindingJson(results.batch, finding));
    return list;
}

Json suspectsJson(const Results& results)
{
    Json list = Json::array();
    for (const std::size_t row : results.fit.summary.suspectRows)
        list.push_back({{"row", row + 1}, {"origin", describeRowOrigin(results.batch, row)}});
    return list;
}

Json noisyPagesJson(const Results& results)
{
    if (results.fit.options.outliers == OutlierMode::Off)
        return nullptr;
    Json numbers = Json::array();
    if (const Finding* noisy = results.fit.summary.finding(FindingKind::NoisyPages))
        for (const std::size_t page : noisy->evidence.pages)
            numbers.push_back(results.batch.pageNumbers[page]);
    return numbers;
}

Json loopJson(const Results& results)
{
    const std::optional<Loop> loop = loopOf(results.batch, results.fit);
    if (!loop)
        return nullptr;
    const auto figure = [](const std::optional<LoopFigure>& found) {
        return found ? Json{{"value", found->value}, {"frequency", found->hertz}} : Json();
    };
    Json axes = Json::array();
    for (const LoopAxis& axis : loop->axes)
        axes.push_back({{"input", axis.name},
                        {"sensitivity_peak", figure(axis.peak)},
                        {"peak_at_edge", axis.peakAtEdge},
                        {"returns_to_one", axis.returnsToOne},
                        {"phase_margin", figure(axis.phaseMargin)},
                        {"gain_margin", figure(axis.gainMargin)},
                        {"low_gain_margin", figure(axis.lowGainMargin)}});
    return axes;
}

Json channelJson(const Channel& channel)
{
    return {{"name", channel.name}, {"unit", channel.unit}};
}

Json channelsJson(const Batch& batch)
{
    Json channels{{"axis", channelJson(batch.axisChannel)}};
    for (const Channel& input : batch.inputs)
        channels["inputs"].push_back(channelJson(input));
    for (const Channel& output : batch.outputs)
        channels["outputs"].push_back(channelJson(output));
    return channels;
}

/// With the solver that ran in place of "auto".
Json usedSettingsJson(const Results& results)
{
    Analysis used = results.analysis;
    used.solver = results.fit.solver;
    used.options = results.fit.options;
    return settingsToJson(used);
}

void addSettingLines(std::vector<SummaryLine>& lines, const std::string& prefix, const Json& settings)
{
    for (const auto& item : settings.items()) {
        const Json& value = item.value();
        if (value.is_object())
            addSettingLines(lines, prefix + item.key() + '.', value);
        else if (!value.empty() && value != Json("") && value != false)
            lines.push_back({prefix + item.key(),
                             value.is_string() ? value.get<std::string>()
                                               : value.dump(-1, ' ', false, Json::error_handler_t::replace)});
    }
}

} // namespace

Json findingJson(const Finding& finding)
{
    constexpr std::array severities{"note", "caution", "fault"};
    return {{"code", codeOf(finding.kind)},
            {"severity", severities.at(static_cast<std::size_t>(finding.severity))},
            {"headline", finding.headline},
            {"message", finding.message},
            {"remedy", finding.remedy ? Json(finding.remedy->words()) : Json()}};
}

Json summaryJson(const Results& results, const RunRecord& run)
{
    const Fit& fit = results.fit;
    const ResidualStatistics& relres = fit.summary.relres;
    const PageCounts& counts = fit.summary.counts;
    const Provenance* method = methodOf(results.batch);
    return {{"pagefit_version", version},
            {"files", inputFilesJson(results.analysis)},
            {"pages", fit.shape.pages},
            {"rows", fit.shape.rows},
            {"columns", fit.shape.columns},
            {"outputs", fit.shape.outputs},
            {"method", method ? Json(method->method) : Json()},
            {"method_reason", method ? Json(method->reason) : Json()},
            {"recognised", method ? Json(method->recognised) : Json()},
            {"added_decay", method ? method->addedDecay : 0},
            {"estimator", settingName(fit.options.estimator)},
            {"loop", loopJson(results)},
            {"solver", fit.solver},
            {"solver_note", fit.solverNote},
            {"relres",
             {{"mean", relres.mean},
              {"std", relres.deviation},
              {"median", relres.median},
              {"max", relres.max},
              {"pages", relres.pages}}},
            {"counts",
             {{"ok", counts.ok},
              {"rank_deficient", counts.rankDeficient},
              {"non_finite", counts.nonFinite},
              {"failed", counts.failed},
              {"unexcited", counts.unexcited},
              {"outliers", counts.outliers},
              {"careful", counts.careful}}},
            {"suspect_rows", rowNumbersJson(fit.summary.suspectRows)},
            {"suspects", suspectsJson(results)},
            {"noisy_pages", noisyPagesJson(results)},
            {"excluded_rows", rowNumbersJson(fit.options.excludedRows)},
            {"left_out", leftOut(results)},
            {"warnings", findingsJson(results, true)},
            {"findings", findingsJson(results, false)},
            {"notes", run.notes},
            {"seconds", {{"load", run.loadSeconds}, {"solve", fit.seconds}, {"write", run.writeSeconds}}}};
}

std::string summaryJsonText(const Results& results, const RunRecord& run)
{
    return jsonText(summaryJson(results, run));
}

std::string settingsJsonText(const Results& results)
{
    Json json{{"pagefit_version", version}, {"files", inputFilesJson(results.analysis)}};
    json.update(usedSettingsJson(results));
    if (const Provenance* method = methodOf(results.batch); method != nullptr && method->addedDecay > 0)
        json["added_decay"] = method->addedDecay;
    json["channels"] = channelsJson(results.batch);
    json["left_out"] = leftOut(results);
    return jsonText(json);
}

std::vector<SummaryLine> settingsLines(const Results& results)
{
    std::vector<SummaryLine> lines{{"pagefit_version", version}};
    addSettingLines(lines, "", usedSettingsJson(results));
    return lines;
}

} // namespace pagefit
