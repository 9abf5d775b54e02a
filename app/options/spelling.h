#pragma once

#include <string>
#include <vector>

namespace pagefit {

/// " Did you mean NAME?", for the name that a slip of the finger best explains. Empty if none is near.
[[nodiscard]] std::string spellingHint(std::string_view typed, const std::vector<std::string>& names);

} // namespace pagefit
