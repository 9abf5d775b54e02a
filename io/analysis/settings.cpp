#include "io/analysis/settings.h"

#include "compute/base/errors.h"
#include "compute/base/wording.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace pagefit {
namespace {

void loadSettingsIn(Analysis& analysis, const Json& json, const std::string& object)
{
    const std::string place = object.empty() ? "settings" : "settings." + object;
    if (!json.is_object())
        throw InputError(fmt::format("'{}' should be an object.", place));
    for (const auto& item : json.items()) {
        const auto setting = std::ranges::find_if(settingTable(), [&](const Setting& each) {
            return each.object == object && each.key == item.key() && each.load;
        });
        if (setting != settingTable().end())
            setting->load(analysis, item.value(), place + '.' + item.key());
        // A misspelt key must not pass as a default.
        else if (!object.empty() || item.key().empty() ||
                 std::ranges::count(settingTable(), item.key(), &Setting::object) == 0)
            throw InputError(fmt::format("'{}.{}' is not a setting.", place, item.key()));
        else if (!item.value().is_null())
            loadSettingsIn(analysis, item.value(), item.key());
    }
}

} // namespace

const Setting* findSetting(std::string_view name)
{
    const auto found = std::ranges::find(settingTable(), name, &Setting::name);
    return found == settingTable().end() || name.empty() ? nullptr : &*found;
}

std::string valueKindsText()
{
    constexpr std::array kinds{"plain", "switch", "indices", "ranges", "poles"};
    std::string text;
    for (const Setting& setting : settingTable())
        if (setting.kind != ValueKind::Plain)
            text += fmt::format("{} {}\n", setting.name, kinds.at(static_cast<std::size_t>(setting.kind)));
    return text;
}

void addEdit(std::vector<Edit>& edits, Edit edit)
{
    if (!edited({}, {&edit, 1}).options.excludedRows.empty())
        if (const auto rows = edited({}, edits).options.excludedRows; !rows.empty())
            edit.value += ',' + numbersText(rows);
    edits.push_back(std::move(edit));
}

Analysis edited(Analysis analysis, std::span<const Edit> edits)
{
    const ArrayChoice arrays = analysis.import.arrays;
    std::optional<RecordingChoice>& recording = analysis.import.recording;
    // A saved analysis holds the cut that its method chose, which is not the next method's.
    if (const auto method = std::ranges::find(edits, "method", &Edit::setting);
        method != edits.end() && recording && recording->spectrum.method != method->value)
        recording->spectrum = {.detrend = recording->spectrum.detrend,
                               .time = recording->spectrum.time,
                               .tones = recording->spectrum.tones};
    for (const Edit& edit : edits) {
        const Setting* setting = findSetting(edit.setting);
        if (setting == nullptr)
            throw InputError(fmt::format("'{}' is not a setting.", edit.setting));
        setting->parse(analysis, edit.value);
    }
    if (recording && analysis.import.arrays != arrays)
        throw InputError(
            "The arrays A and B, their axis, weights and layout are for pages, while channels, a "
            "rate and a segment are for recordings. Give options of one kind.");
    return analysis;
}

Json settingsToJson(Analysis analysis)
{
    const bool recorded = analysis.import.recording.has_value();
    Json json;
    for (const Setting& setting : settingTable())
        if (setting.object == "recording" && !recorded)
            json[setting.object] = nullptr;
        else if (setting.store)
            (setting.object.empty() ? json : json[setting.object])[setting.key] = setting.store(analysis);
    return json;
}

Analysis settingsFromJson(const Json& json)
{
    Analysis analysis;
    loadSettingsIn(analysis, json, {});
    // Formats 1 and 2 left this method unnamed.
    if (analysis.import.recording && !json["recording"].contains("method"))
        analysis.import.recording->spectrum.method = "segments";
    return analysis;
}

} // namespace pagefit
