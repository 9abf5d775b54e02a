#pragma once

#include "compute/pages/fit.h"

namespace pagefit {

/// A finished response, from a fit or from a file. A *line* is a page of it, in the order of its source.
struct Response {
    std::vector<double> hertz;
    std::vector<Channel> inputs;
    std::vector<Channel> outputs;
    std::vector<Complex> x;            ///< inputs x outputs a line, as Fit::x; NaN where not measured
    std::vector<double> standardError; ///< like x; empty where there are no bands
    std::vector<double> radius;        ///< of the 95% disc, likewise
    std::vector<std::uint8_t> usable;  ///< for each line, whether it is excited and sound

    double addedDecay = 0;      ///< per second, by an exponential window
    double taperedSpacing = 0;  ///< the hertz between the lines of segments whose window widens peaks, or 0
    double sharedLines = 1;     ///< about how many neighbours share an error
    std::vector<Edit> freeCut;  ///< as in Provenance
    bool fromRecording = false; ///< whether another method could be tried at once

    [[nodiscard]] std::size_t entries() const { return inputs.size() * outputs.size(); }
    [[nodiscard]] std::size_t entry(std::size_t line, std::size_t input, std::size_t output) const
    {
        return (line * outputs.size() + output) * inputs.size() + input;
    }
    /// The usable lines above 0 Hz, by frequency.
    [[nodiscard]] std::vector<std::size_t> usableLines() const;
    /// The least step in hertz from one line to the next.
    [[nodiscard]] double lineSpacing() const;
    /// Records that tapered segments gave these lines.
    void noteTaper();
};

/// Throws InputError where the pages have no frequencies. An axis in kHz, rad/s or rpm is converted.
[[nodiscard]] Response responseOf(const Batch& batch, const Fit& fit);

/// For a caller's own arrays, laid out as Fit::x: every line is usable, and the channels are A1, B1 and so
/// on. `standardError` may be empty. Throws InputError where the sizes disagree.
[[nodiscard]] Response makeResponse(std::vector<double> hertz, std::size_t inputs, std::size_t outputs,
                                    std::vector<Complex> x, std::vector<double> standardError = {});

/// The hertz in one of a unit, 1 where it is empty. Throws InputError if it is no unit of frequency.
[[nodiscard]] double hertzIn(const std::string& unit);

/// The inverse on each line, such as a dynamic stiffness, with inputs and outputs exchanged. Its bands are of
/// first order. It is NaN on a singular line. Throws InputError unless the response is square.
[[nodiscard]] Response inverseOf(const Response& response);

/// Values of Response::sharedLines.
inline constexpr double linesSharedByLocalModels = 24;
inline constexpr double linesSharedByTaper = 2;

} // namespace pagefit
