#pragma once

#include "compute/pages/batch.h"
#include "compute/pages/fit_options.h"

namespace pagefit {

/// The tones of a rotor that were taken out of the samples.
struct Rotation {
    double hertz = 0;              ///< the speed that they show
    std::vector<int> orders = {};  ///< their multiples of it
    std::vector<Band> spoilt = {}; ///< lines of the test signal on which a tone lay. They count as unexcited.
};

/// What the method that made pages from a recording tells those who fit, judge and show them.
struct Provenance {
    enum class Taper : std::uint8_t { None, Hann, Other };

    std::string method;     ///< its name
    std::string recognised; ///< "Multisine, 20 periods of 1 s"
    std::string reason;     ///< why this method ran, as a sentence
    bool automatic = false; ///< whether "auto" chose it
    Subject rows = Subject::Segments;
    std::vector<Stretch> marks; ///< the hits, periods or steps that were found

    Taper taper = Taper::None;
    /// The variance of a sixth difference of errors along the lines, over that for independent ones.
    double roughness = 1;
    double addedDecay = 0; ///< per second, by an exponential window: every pole lies that much too far left
    /// For each output, or none: the variance on a line of its converter's rounding, which the periods of a
    /// run share unless noise dithers it.
    std::vector<double> rounding;
    /// For each page as it was made, 0 where the method itself saw no drive. Empty where it cannot tell.
    std::vector<std::uint8_t> driven;
    /// Edits that hand the cut back to the method, for a remedy that names one.
    std::vector<Edit> freeCut;

    std::optional<Rotation> rotation;

    /// The file or variable of each run, where several were stacked. Stacked pages have one for each row, and
    /// no method.
    std::vector<std::string> runNames;
};

/// Null unless a method made the pages from a recording.
[[nodiscard]] inline const Provenance* methodOf(const Labels& labels)
{
    return labels.provenance && !labels.provenance->method.empty() ? labels.provenance.get() : nullptr;
}

} // namespace pagefit
