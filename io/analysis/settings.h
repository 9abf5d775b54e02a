#pragma once

#include "io/analysis/analysis.h"

namespace pagefit {

enum class SettingGroup { Pages, Fit, Recordings, Model };

/// One line of the table of settings. Options on the command line and remedies both go through it.
struct Setting {
    std::string name; ///< of the option, without its dashes
    SettingGroup group;
    std::string valueName; ///< for the help; empty for a switch
    std::string help;
    /// Throws InputError for a bad value.
    void (*apply)(Analysis& to, const std::string& text);
    /// Whether it may be given again, as when a remedy is added to a command line. The last one holds.
    bool repeats = false;
};

[[nodiscard]] std::span<const Setting> settingTable();

/// Throws InputError for an unknown setting, a bad value, or settings for pages beside those for a recording.
[[nodiscard]] Analysis edited(Analysis analysis, std::span<const Edit> edits);

} // namespace pagefit
