#pragma once

#include "io/analysis/analysis.h"
#include "io/analysis/json.h"

namespace pagefit {

/// Everything but the files. Rows and pages count from 1.
[[nodiscard]] Json settingsToJson(const Analysis& analysis);

/// What is missing keeps its default. Throws InputError for an unknown key or a value of the wrong kind.
[[nodiscard]] Analysis settingsFromJson(const Json& json);

/// The oldest version of the format that holds these settings, so that older programs read what they can.
[[nodiscard]] int settingsVersion(const Analysis& analysis);

} // namespace pagefit
