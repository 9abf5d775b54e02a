#pragma once

#include "compute/pages/fit_options.h"

#include <array>
#include <string>
#include <string_view>

namespace pagefit {

enum class Window { Hann, None, FlatTop, Exponential };
enum class Detrend { None, Mean, Linear };
/// What becomes of a rotor's unbalance and run-out.
enum class Tones { Remove, Keep };
/// What makes the spectra and the local models. The host does all that the card cannot.
enum class Processor { Quicker, Cpu, Gpu };

/// The one that goes with a solver's name.
[[nodiscard]] constexpr Processor processorFor(std::string_view solver)
{
    return solver == "auto" ? Processor::Quicker : solver == "gpu" ? Processor::Gpu : Processor::Cpu;
}

/// As the user types them, in the order of the enumerators.
inline constexpr std::array<std::string_view, 4> windowNames{"hann", "none", "flattop", "exponential"};
inline constexpr std::array<std::string_view, 3> detrendNames{"none", "mean", "linear"};

inline constexpr double defaultOverlap = 0.5;

/// How records are cut and prepared before they are transformed.
struct SpectrumSettings {
    std::optional<std::size_t> segment; ///< samples; chosen to leave enough rows where not given
    std::optional<double> overlap;      ///< 0 to below 1; the default is used where not given
    std::optional<Window> window;       ///< the method's own where not given
    Detrend detrend = Detrend::Mean;
    std::string method = "auto";   ///< or a name from methodTable()
    std::string reason = {};       ///< why "auto" took this method, where it did
    std::optional<Band> time = {}; ///< the seconds of each run to use
    /// The fit will ask for what only a fit of rows gives, such as H2 or weights, so "auto" takes no local
    /// models in place of segments. It is not saved.
    bool needsRows = false;
    Tones tones = Tones::Remove;
    Processor processor = Processor::Quicker; ///< not saved either

    [[nodiscard]] bool givesCut() const { return segment || overlap || window; }
    bool operator==(const SpectrumSettings&) const = default;
};

} // namespace pagefit
