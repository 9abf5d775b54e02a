#pragma once

#include <optional>
#include <string_view>
#include <vector>

/// The names under which instruments and people state a sample rate or a time step.
namespace pagefit {

/// Such as "fs", "log.Tinterval" and "Sampling Rate (kHz) =".
[[nodiscard]] bool namesRate(std::string_view name);

/// In hertz. Nothing unless the name, the value and the unit all suit a rate or a step.
[[nodiscard]] std::optional<double> rateStatedBy(std::string_view name, double value, std::string_view unit);
/// The same for a value in words, such as "51,2 kS/s".
[[nodiscard]] std::optional<double> rateStatedBy(std::string_view name, std::string_view text);

/// 50000 for 2e-5, where plain division gives 49999.99999999999.
[[nodiscard]] double rateOfStep(double seconds);

/// The rates that people and converters choose whose step lies within `rounding` of this one, the likeliest
/// first: 1024 for 0.000977, but 50000, 51200 and more for 0.000020.
[[nodiscard]] std::vector<double> roundRatesNear(double seconds, double rounding);

} // namespace pagefit
