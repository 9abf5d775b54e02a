#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pagefit {

/// 0.001 for "ms". Nothing for what is no unit of time.
[[nodiscard]] std::optional<double> secondsIn(std::string_view unit);

/// For the unit that a file gives its time step. None means seconds. So does an unknown one, with a note.
[[nodiscard]] double secondsInStepUnit(std::string_view unit, std::vector<std::string>& notes);

} // namespace pagefit
