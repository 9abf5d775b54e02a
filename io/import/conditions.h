#pragma once

#include "io/analysis/analysis.h"

/// What files say of the circumstances of a measurement: in a number, a text, a steady channel or their name.
namespace pagefit {

/// The value of this name, and else the number beside that word in the file's name.
[[nodiscard]] std::optional<double> statedValue(const Source& source, const std::string& name);

/// In rpm. `typed` is a number, a name, or empty for the usual names. The arrays in `signals` are measured,
/// and so no condition. Throws InputError for a typed name that gives no speed.
[[nodiscard]] std::optional<double> statedSpeed(const Source& source, const std::string& typed,
                                                std::span<const Array* const> signals = {});

/// As Conditions::date.
[[nodiscard]] std::string statedDate(const Source& source);

} // namespace pagefit
