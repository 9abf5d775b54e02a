#pragma once

#include <cstddef>
#include <optional>

namespace pagefit {

enum class Window { Hann, None, FlatTop, Exponential };
enum class Detrend { None, Mean, Linear };

/// How records are cut and prepared before they are transformed.
struct SpectrumSettings {
    std::optional<std::size_t> segment; ///< samples; chosen to leave enough rows where not given
    std::optional<double> overlap;      ///< 0 to below 1; the default is used where not given
    Window window = Window::Hann;
    Detrend detrend = Detrend::Mean;

    bool operator==(const SpectrumSettings&) const = default;
};

} // namespace pagefit
