#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

namespace pagefit {

using Json = nlohmann::ordered_json;

/// ASCII, either in one line or indented with a final line end. NaN and Inf become null, and bytes that are
/// not UTF-8 U+FFFD.
[[nodiscard]] std::string jsonText(const Json& json, bool indented = true);

} // namespace pagefit
