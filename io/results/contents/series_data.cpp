#include "compute/base/build_info.h"
#include "io/analysis/settings.h"
#include "io/results/contents/series_contents.h"

#include <nlohmann/json.hpp>

namespace pagefit {
namespace {

constexpr std::pair<const char*, double Sighting::*> sightingFields[] = {
    {"frequency", &Sighting::frequency},
    {"damping", &Sighting::damping},
    {"frequency_stderr", &Sighting::frequencyError},
    {"damping_stderr", &Sighting::dampingError}};

Json trackJson(const Track& track, std::size_t firstIndex)
{
    Json json;
    for (const std::optional<Sighting>& seen : track.members) {
        for (const auto& [name, field] : sightingFields)
            json[name].push_back(seen ? Json((*seen).*field) : Json());
        json["mode"].push_back(seen ? Json(seen->mode + firstIndex) : Json());
    }
    json["whirl"] = track.whirl == Whirl::None ? Json() : Json(whirlName(track.whirl));
    json["changed"] = track.changed();
    return json;
}

const Loop* loopOfMember(const Member& member)
{
    return member.outcome && member.outcome->loop ? &*member.outcome->loop : nullptr;
}

void addLoopFigures(Dataset& dataset, std::span<const Member> members)
{
    std::size_t axes = 0;
    std::vector<double> singular;
    for (const Member& member : members) {
        const Loop* loop = loopOfMember(member);
        axes = std::max(axes, loop != nullptr ? loop->axes.size() : 0);
        singular.push_back(loop != nullptr ? loop->singularPeak.value : NAN);
    }
    if (axes == 0)
        return;
    dataset.arrays.push_back({"singular_peak", dataset.keep(std::move(singular))});
    const auto add = [&](const std::string& name, auto figureOf) {
        std::vector<double> values(members.size() * axes, NAN);
        std::vector<double> errors(values);
        for (std::size_t at = 0; at < values.size(); ++at)
            if (const Loop* loop = loopOfMember(members[at / axes]);
                loop != nullptr && at % axes < loop->axes.size())
                if (const std::optional<LoopFigure> figure = loop->axes[at % axes].*figureOf) {
                    values[at] = figure->value;
                    errors[at] = figure->error;
                }
        dataset.arrays.push_back({name, dataset.keep(std::move(values)), {axes}});
        dataset.arrays.push_back({name + "_stderr", dataset.keep(std::move(errors)), {axes}});
    };
    add("sensitivity_peak", &LoopAxis::peak);
    add("phase_margin", &LoopAxis::phaseMargin);
    add("gain_margin", &LoopAxis::gainMargin);
    add("low_gain_margin", &LoopAxis::lowGainMargin);
}

} // namespace

Json seriesJson(const Series& series, const Dialect& dialect)
{
    Json json{{"pagefit_version", version},
              {"by", series.by},
              {"members", Json::array()},
              {"tracks", Json::array()},
              {"critical_speeds", Json::array()}};
    for (const Member& member : series.members) {
        Json entry{{"name", member.name}, {"value", member.value ? Json(*member.value) : Json()}};
        if (!member.error.empty())
            entry["error"] = member.error;
        if (member.outcome)
            entry.update(summaryJson(*member.outcome, 0, dialect));
        json["members"].push_back(std::move(entry));
    }
    for (const Track& track : series.tracks)
        json["tracks"].push_back(trackJson(track, dialect.firstIndex));
    for (const auto& [speed, track] : series.criticalSpeeds)
        json["critical_speeds"].push_back({{"speed", speed}, {"track", track + dialect.firstIndex}});
    return json;
}

Dataset seriesDataset(const Series& series, std::size_t firstIndex)
{
    Json settings{{"pagefit_version", version}, {"members", Json::array()}};
    settings.update(settingsToJson(series.analysis));
    settings["by"] = series.by;
    for (const Member& member : series.members)
        settings["members"].push_back(member.name);
    Dataset dataset{.texts = {{"settings", jsonText(settings)}}};
    const auto addEach = [&](const char* name, const auto& items, auto valueOf) {
        std::vector<decltype(valueOf(items[0]))> values(items.size());
        std::ranges::transform(items, values.begin(), valueOf);
        dataset.arrays.push_back({name, dataset.keep(std::move(values))});
    };
    addEach("value", series.members, [](const Member& member) { return member.value.value_or(NAN); });
    for (const auto& [name, field] : sightingFields) {
        std::vector<double> values;
        for (std::size_t member = 0; member < series.members.size(); ++member)
            for (const Track& track : series.tracks)
                values.push_back(track.members[member].value_or(Sighting{0, NAN, NAN, NAN, NAN}).*field);
        dataset.arrays.push_back({name, dataset.keep(std::move(values)), {series.tracks.size()}});
    }
    addEach("whirl", series.tracks, [](const Track& track) {
        return std::int32_t{track.whirl == Whirl::None ? 0 : track.whirl == Whirl::Forward ? 1 : -1};
    });
    addEach("changed", series.tracks, [](const Track& track) { return static_cast<Flag>(track.changed()); });
    addEach("critical_speed", series.criticalSpeeds,
            [](const CriticalSpeed& critical) { return critical.speed; });
    addEach("critical_track", series.criticalSpeeds, [&](const CriticalSpeed& critical) {
        return static_cast<std::int64_t>(critical.track + firstIndex);
    });
    addLoopFigures(dataset, series.members);
    return dataset;
}

} // namespace pagefit
