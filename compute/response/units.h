#pragma once

#include "compute/pages/channel.h"

#include <optional>
#include <span>
#include <string_view>
#include <vector>

/// Units as people and instruments spell them: "µm" and "um", "m/s²", "m/s^2" and "m/s2". A "g" is gravity.
namespace pagefit {

/// The hertz in one of a unit of frequency, and 1 for no unit.
[[nodiscard]] std::optional<double> hertzIn(std::string_view unit);
/// Throws InputError for the unit of an axis that hertzIn() does not know.
[[noreturn]] void refuseAsFrequency(std::string_view unit);

/// The radians in one of a unit of angle.
[[nodiscard]] std::optional<double> radiansIn(std::string_view unit);
/// Whether values in this unit are known to be proportional to what they measure: "g/N" or "counts", not
/// "Np".
[[nodiscard]] bool isLinearUnit(std::string_view unit);

/// What turns a number in one unit into one in the other. Nothing unless both measure the same.
[[nodiscard]] std::optional<double> conversion(std::string_view from, std::string_view to);

/// For each channel, the factor to the unit of the first one that measures the same.
[[nodiscard]] std::vector<double> toCommonUnits(std::span<const Channel> channels);

} // namespace pagefit
