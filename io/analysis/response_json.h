#pragma once

#include "compute/response/response.h"
#include "io/analysis/json.h"

/// What a format cannot hold of a response in its own way, it holds as JSON.
namespace pagefit {

/// Which of the numbers go into the JSON too.
enum class Numbers { None, AllButX, All };

/// "channels", "shaping", "findings" and perhaps "numbers". `axis` is that of the values in the file.
[[nodiscard]] Json responseJson(const Response& response, const Channel& axis, Numbers numbers);

/// Completes a response whose lines and entries are as a file or a caller holds them, from what
/// responseJson() gave or from the settings of any result. Throws InputError where those are damaged.
/// A caller has its data `atHand`, so a remedy may name another method.
[[nodiscard]] Response restoredResponse(Response response, std::string_view json, bool atHand = false);

/// Its code, severity and texts.
[[nodiscard]] Json findingJson(const Finding& finding);

} // namespace pagefit
