#include "compute/base/build_info.h"
#include "compute/pages/places.h"
#include "compute/pages/provenance.h"
#include "io/analysis/setting_names.h"
#include "io/analysis/settings.h"
#include "io/files/paths.h"
#include "io/results/contents/contents.h"
#include "io/results/contents/summary.h"

#include <nlohmann/json.hpp>

namespace pagefit {
namespace {

Json originJson(const Analysis& analysis)
{
    Json json{{"pagefit_version", version}, {"files", Json::array()}};
    for (const std::filesystem::path& file : analysis.files)
        json["files"].push_back(pathText(file));
    return json;
}

Json figureJson(const std::optional<LoopFigure>& figure)
{
    return figure ? Json{{"value", figure->value}, {"frequency", figure->hertz}, {"stderr", figure->error}}
                  : Json();
}

Json loopJson(const Outcome& outcome, const Loop& loop)
{
    Json axes = Json::array();
    for (const LoopAxis& axis : loop.axes) {
        const std::optional<bool> within = outcome.isWithinLimit(axis);
        axes.push_back({{"input", axis.name},
                        {"sensitivity_peak", figureJson(axis.peak)},
                        {"peak_at_edge", axis.peakAtEdge},
                        {"returns_to_one", axis.returnsToOne},
                        {"phase_margin", figureJson(axis.phaseMargin)},
                        {"gain_margin", figureJson(axis.gainMargin)},
                        {"low_gain_margin", figureJson(axis.lowGainMargin)},
                        {"within_limit", within ? Json(*within) : Json()}});
    }
    return axes;
}

void addFindings(Json& json, const Outcome& outcome, const Dialect& dialect)
{
    json["warnings"] = json["findings"] = Json::array();
    for (const Finding& finding : outcome.findings()) {
        const Evidence& evidence = finding.evidence;
        Json entry = findingJson(finding);
        entry["remedy"] = finding.remedy ? dialect.json(*finding.remedy) : Json();
        if (!evidence.pages.empty()) {
            entry["page"] = outcome.batch().pageNumbers[evidence.pages.front()] - 1 + dialect.firstIndex;
            if (outcome.response.overFrequency())
                entry["frequency"] = outcome.response.hertz[evidence.pages.front()];
        }
        if (!evidence.rows.empty())
            entry["row"] = evidence.rows.front() + dialect.firstIndex;
        if (!evidence.channels.empty())
            entry["channels"] = evidence.channels;
        if (finding.isWarning())
            json["warnings"].push_back(entry);
        if (!finding.folded)
            json["findings"].push_back(entry);
    }
}

Json fitJson(const Batch& batch, const Fit& fit, std::size_t firstIndex)
{
    const ResidualStatistics& relres = fit.summary.relres;
    const PageCounts& counts = fit.summary.counts;
    Json json{{"rows", fit.shape.rows},
              {"estimator", settingName(fit.options.estimator)},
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
              {"suspect_rows", Json::array()},
              {"suspects", Json::array()},
              {"noisy_pages", fit.options.outliers == OutlierMode::Off ? Json() : Json::array()},
              {"excluded_rows", Json::array()}};
    for (const std::size_t row : fit.summary.suspectRows) {
        json["suspect_rows"].push_back(row + firstIndex);
        json["suspects"].push_back({{"row", row + firstIndex}, {"origin", describeRowOrigin(batch, row)}});
    }
    if (const Finding* noisy = fit.summary.finding(FindingKind::NoisyPages);
        noisy != nullptr && fit.options.outliers != OutlierMode::Off)
        for (const std::size_t page : noisy->evidence.pages)
            json["noisy_pages"].push_back(batch.pageNumbers[page] - 1 + firstIndex);
    for (const std::size_t row : fit.options.excludedRows)
        json["excluded_rows"].push_back(row + firstIndex);
    return json;
}

/// With the solver that ran in place of "auto".
Json usedSettingsJson(const Outcome& outcome)
{
    Analysis used = outcome.analysis;
    if (outcome.fit) {
        used.solver = outcome.fit->solver;
        used.options = outcome.fit->options;
    }
    return settingsToJson(std::move(used));
}

} // namespace

Json summaryJson(const Outcome& outcome, double writeSeconds, const Dialect& dialect)
{
    const Response& response = outcome.response;
    const Provenance* method = methodOf(outcome.batch());
    Json json = originJson(outcome.analysis);
    json.update({{"pages", response.hertz.size()},
                 {"columns", response.inputs.size()},
                 {"outputs", response.outputs.size()},
                 {"method", method ? Json(method->method) : Json()},
                 {"method_reason", method ? Json(method->reason) : Json()},
                 {"recognised", method ? Json(method->recognised) : Json()},
                 {"added_decay", response.shaping.addedDecay},
                 {"loop", outcome.loop ? loopJson(outcome, *outcome.loop) : Json()},
                 {"singular_peak", outcome.loop ? figureJson(outcome.loop->singularPeak) : Json()},
                 {"speed", response.conditions.speed ? Json(*response.conditions.speed) : Json()},
                 {"date", response.conditions.date.empty() ? Json() : Json(response.conditions.date)},
                 {"left_out", leftOut(outcome)},
                 {"notes", outcome.input->notes},
                 {"seconds",
                  {{"load", outcome.input->seconds},
                   {"solve", outcome.fit ? outcome.fit->seconds : 0},
                   {"write", writeSeconds}}}});
    if (outcome.fit)
        json.update(fitJson(outcome.batch(), *outcome.fit, dialect.firstIndex));
    if (outcome.model) {
        json.update(modelJson(*outcome.model));
        for (std::size_t mode = 0; mode < outcome.whirls.size(); ++mode)
            json["modes"][mode]["whirl"] =
                outcome.whirls[mode] == Whirl::None ? Json() : Json(whirlName(outcome.whirls[mode]));
        json["seconds"]["model"] = outcome.modelSeconds;
    }
    addStructureJson(json, outcome);
    addFindings(json, outcome, dialect);
    return json;
}

Json storedJson(const Outcome& outcome, Numbers numbers)
{
    const bool inOwnUnit = numbers == Numbers::None && !outcome.model && outcome.batch().hasAxis;
    Json json{{"pagefit_version", version}};
    json.update(responseJson(outcome.response,
                             inOwnUnit ? outcome.batch().axisChannel : outcome.response.axis, numbers));
    return json;
}

Json resultSettings(const Outcome& outcome)
{
    Json json = originJson(outcome.analysis);
    json.update(usedSettingsJson(outcome));
    if (outcome.response.shaping.addedDecay > 0)
        json["added_decay"] = outcome.response.shaping.addedDecay;
    json["left_out"] = leftOut(outcome);
    json.update(storedJson(outcome));
    return json;
}

} // namespace pagefit
