#include "compute/base/wording.h"
#include "io/results/contents/contents.h"
#include "io/results/contents/summary.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace pagefit {
namespace {

/// Among the other shapes, with its MAC. That is NaN where the two share too few points.
std::pair<std::size_t, double> likestPartner(const ShapeResults& results, std::size_t mode)
{
    const std::size_t modes = results.shapes.modes.size();
    std::size_t likest = 0;
    for (std::size_t other = 0; other < results.otherMac.size() / modes; ++other)
        if (results.otherMac[other * modes + mode] > results.otherMac[likest * modes + mode])
            likest = other;
    return {likest, results.otherMac[likest * modes + mode]};
}

} // namespace

void addShapeArrays(Dataset& dataset, const Outcome& outcome)
{
    const ShapeResults& results = *outcome.shapes;
    const Shapes& shapes = results.shapes;
    const auto addEach = [&]<class Stored>(const char* name, Stored /*kind*/, const auto& items,
                                           auto member) {
        std::vector<Stored> values;
        values.reserve(items.size());
        for (const auto& item : items)
            values.push_back(static_cast<Stored>(std::invoke(member, item)));
        dataset.arrays.push_back({name, dataset.keep(std::move(values))});
    };
    addEach("node", std::int32_t(), shapes.points, &Point::node);
    addEach("direction", std::int32_t(), shapes.points, &Point::direction);
    const std::size_t values = results.indicator.size() / outcome.response.hertz.size();
    dataset.arrays.push_back({"cmif", results.indicator, {values}});
    dataset.arrays.push_back({"cmif_model", results.modelIndicator, {values}});
    const std::size_t modes = shapes.modes.size();
    if (modes == 0)
        return;
    std::vector<Complex> joined;
    for (const ModeShape& mode : shapes.modes)
        joined.insert(joined.end(), mode.values.begin(), mode.values.end());
    dataset.arrays.push_back({"point_shape", dataset.keep(std::move(joined)), {shapes.points.size()}});
    addEach("mass_normalised", Flag(), shapes.modes, &ModeShape::massNormalised);
    addEach("complexity", 0.0, shapes.modes, &ModeShape::complexity);
    dataset.arrays.push_back({"mac", results.mac, {modes}});
    if (results.otherMac.empty())
        return;
    dataset.arrays.push_back({"other_mac", results.otherMac, {modes}});
    addEach("other_frequency", 0.0, outcome.input->structure.otherShapes->modes, &ModeShape::frequency);
}

void addStructureJson(Json& summary, const Outcome& outcome)
{
    for (const Visit& visit : outcome.input->visits) {
        Json findings = Json::array();
        std::ranges::transform(visit.findings, std::back_inserter(findings), findingJson);
        summary["points"].push_back({{"name", visit.name},
                                     {"origin", visit.origin},
                                     {"rows", visit.rows},
                                     {"relres", visit.residual},
                                     {"findings", findings}});
    }
    if (!outcome.shapes)
        return;
    const std::vector<ModeShape>& modes = outcome.shapes->shapes.modes;
    summary["mass_normalised"] = std::ranges::any_of(modes, &ModeShape::physical) &&
                                 std::ranges::all_of(modes, [](const ModeShape& mode) {
                                     return mode.massNormalised || !mode.physical;
                                 });
    for (std::size_t index = 0; index < modes.size(); ++index) {
        Json& mode = summary["modes"][index];
        mode.update(
            {{"mass_normalised", modes[index].massNormalised}, {"complexity", modes[index].complexity()}});
        if (outcome.shapes->otherMac.empty())
            continue;
        const auto [other, likeness] = likestPartner(*outcome.shapes, index);
        mode["likest"] = {{"frequency", outcome.input->structure.otherShapes->modes[other].frequency},
                          {"mac", likeness}};
    }
}

Answer verdictOfVisits(const Outcome& outcome)
{
    const std::vector<Visit>& visits = outcome.input->visits;
    std::vector<std::string> doubtful;
    for (const Visit& visit : visits)
        if (!visit.isSound())
            doubtful.push_back(visit.name);
    const std::string headline = counted(std::ranges::count_if(visits, &Visit::merged), "point") + " merged";
    if (!doubtful.empty())
        return {outcome.failedCheck() ? Tone::Bad : Tone::Caution, headline,
                doubtful.size() == visits.size()
                    ? "There are doubts about each."
                    : fmt::format("Look at {} again.", firstFew(doubtful.size(), [&](std::size_t index) {
                                      return doubtful[index];
                                  }))};
    if (visits.front().rows == 0)
        return {Tone::Note, headline, "Each is a finished response, so nothing can be checked."};
    const bool faulty =
        std::ranges::count(outcome.response.findings, Severity::Fault, &Finding::severity) > 0;
    return {faulty ? Tone::Note : Tone::Good, headline,
            "Each was fitted by itself and passed the check, with no sign of a fault."};
}

std::vector<SummaryLine> shapeLines(const Outcome& outcome)
{
    const ShapeResults& results = *outcome.shapes;
    const std::vector<ModeShape>& modes = results.shapes.modes;
    const Specimen& structure = outcome.input->structure;
    const auto physical = std::ranges::count_if(modes, &ModeShape::physical);
    const auto scaled = std::ranges::count_if(modes, &ModeShape::massNormalised);
    const Response& response = outcome.response;
    const bool placed = hasPoints(response.inputs) || hasPoints(response.outputs) ||
                        std::ranges::any_of(results.shapes.points, &Point::direction);
    if (physical == 0 || !(structure.geometry || structure.otherShapes || placed))
        return {};
    std::vector<SummaryLine> lines{
        {"Shapes",
         fmt::format(
             "on {}, {}", counted(results.shapes.points.size(), "point"),
             scaled == physical ? "of unit modal mass"
             : scaled > 0
                 ? fmt::format("{} of {} of unit modal mass; the driving points do not scale the rest",
                               scaled, physical)
                 : "with the greatest value as 1. A unit modal mass takes a sound driving point, "
                   "and units of force and motion")}};
    for (std::size_t mode = 0; mode < modes.size() && !results.otherMac.empty(); ++mode) {
        const auto [other, likeness] = likestPartner(results, mode);
        if (std::isnan(likeness)) {
            lines.push_back({"MAC", "none, since the other shapes have fewer than two of these points"});
            break;
        }
        if (modes[mode].physical)
            lines.push_back(
                {"MAC", fmt::format("{:.3f} between {:.5g} Hz and the other's {:.5g} Hz", likeness,
                                    modes[mode].frequency, structure.otherShapes->modes[other].frequency)});
    }
    return lines;
}

} // namespace pagefit
