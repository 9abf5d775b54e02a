#pragma once

#include "io/analysis/analysis.h"
#include "io/analysis/json.h"

namespace pagefit {

enum class SettingGroup { Pages, Fit, Recordings, Structure, Loop, Model, Report, Series };

/// What the bindings must know to turn a value into text and back.
enum class ValueKind { Plain, Switch, Indices, Ranges, Poles };

/// One line of the table of settings. Options, remedies, saved analyses and the bindings all go through it.
struct Setting {
    std::string name; ///< of the option, without its dashes; empty where only the window sets it
    SettingGroup group = {};
    std::string valueName = {}; ///< for the help; empty for a switch
    std::string help = {};
    ValueKind kind = ValueKind::Plain;
    bool repeats = false;     ///< it may be given again, as when a remedy is added to a command line
    bool namesArrays = false; ///< in files, so the library does not serve it
    /// Throws InputError for a bad value.
    std::function<void(Analysis& to, const std::string& text)> parse = {};

    std::string object = {}; ///< in the JSON, or empty for its top
    std::string key = {};    ///< in that object; empty for an option that only changes other settings
    std::function<Json(Analysis& from)> store = {};
    std::function<void(Analysis& to, const Json& json, const std::string& place)> load = {};
};

[[nodiscard]] std::span<const Setting> settingTable();
/// Null where no option has this name.
[[nodiscard]] const Setting* findSetting(std::string_view name);
/// A line "NAME KIND" for each option whose kind is not plain, such as "band ranges".
[[nodiscard]] std::string valueKindsText();

/// Adds an edit that the user typed. The last of a setting holds, but whoever names rows twice means to lose
/// both. Throws InputError for a bad value.
void addEdit(std::vector<Edit>& edits, Edit edit);

/// Throws InputError for an unknown setting, a bad value, or settings for pages beside those for a recording.
[[nodiscard]] Analysis edited(Analysis analysis, std::span<const Edit> edits);

/// Everything but the files and the overlays. Rows and pages count from 1.
[[nodiscard]] Json settingsToJson(Analysis analysis);

/// What is missing keeps its default. Throws InputError for an unknown key or a value of the wrong kind.
[[nodiscard]] Analysis settingsFromJson(const Json& json);

} // namespace pagefit
