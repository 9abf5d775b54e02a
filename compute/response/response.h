#pragma once

#include "compute/pages/fit.h"
#include "compute/response/shared.h"

namespace pagefit {

/// What the method that made a response did to its peaks and its errors.
struct Shaping {
    double addedDecay = 0;     ///< per second, by an exponential window
    double taperedSpacing = 0; ///< the hertz between the lines of segments whose window widens peaks, or 0
    double sharedLines = 1;    ///< about how many neighbours share an error

    bool operator==(const Shaping&) const = default;
};

/// The circumstances of a measurement.
struct Conditions {
    std::optional<double> speed = {}; ///< of a rotor, in rpm
    std::string date = {};            ///< "2026-03-14" or "2026-03-14 09:30"; or empty

    bool operator==(const Conditions&) const = default;
};

/// The value that all work after the fit shares. It comes from a fit, a file or a caller, and every format of
/// results gives it back. A *line* is a page of it, in the order of its source. A copy shares the entries.
struct Response {
    std::vector<double> hertz; ///< or, where the axis is no frequency, its values
    std::vector<Channel> inputs;
    std::vector<Channel> outputs;
    Shared<Complex> x;                ///< inputs x outputs a line, as Fit::x; NaN where not measured
    Shared<double> standardError;     ///< like x; empty where there are no bands
    Shared<double> radius;            ///< of the 95% disc, likewise
    std::vector<std::uint8_t> usable; ///< for each line, whether it is excited and sound
    Channel axis = {"frequency", "Hz"};
    Shaping shaping;
    std::shared_ptr<const Response> sensitivity; ///< of a closed loop, with a row for each reference
    std::vector<Finding> findings;               ///< gravest first
    std::vector<Edit> freeCut;                   ///< as in Provenance
    bool fromRecording = false;                  ///< whether another method could be tried at once
    Injection injection = Injection::Input;      ///< which tells the channels of the sensitivity
    Conditions conditions = {};

    [[nodiscard]] std::size_t entries() const { return inputs.size() * outputs.size(); }
    [[nodiscard]] std::size_t entry(std::size_t line, std::size_t input, std::size_t output) const
    {
        return (line * outputs.size() + output) * inputs.size() + input;
    }
    [[nodiscard]] bool overFrequency() const { return axis.unit == "Hz"; }
    /// Throws InputError unless it is.
    void requireFrequencies() const;
    /// The usable lines above 0 Hz, by frequency.
    [[nodiscard]] std::vector<std::size_t> usableLines() const;
    /// The least step in hertz from one line to the next.
    [[nodiscard]] double lineSpacing() const;

    /// Takes `hertz` as values of this axis, and converts them if it is a frequency. One with no unit is in
    /// hertz.
    void setAxis(const Channel& given);
    /// With no radii, the errors count as exactly known. Errors that are all NaN are none.
    void setBands(Shared<double> errors, Shared<double> radii = {});
    /// Leaves out the lines that are not excited, or whose PageStatus is not Ok. Either list may be empty.
    void keepSound(std::span<const std::uint8_t> excited, std::span<const PageStatus> status);
    /// Leaves out the lines beyond the band, and the ignored ones.
    void narrow(const FitOptions& options);
    /// Gives it a sensitivity on its own lines, with a row for each reference.
    void setSensitivity(Shared<Complex> values, Shared<double> errors, Shared<double> radii);
};

/// The axis of pages that have none but their numbers.
inline const Channel pageNumberAxis{"page"};

[[nodiscard]] Shaping shapingOf(const Provenance& method, double lineSpacing);

/// It shares the fit's X. `gains` calibrated the channels to which references were added, and so apply to
/// those.
[[nodiscard]] Response responseOf(const Batch& batch, const std::shared_ptr<const Fit>& fit,
                                  std::span<const double> gains = {});

/// For arrays from elsewhere, laid out as Fit::x: every line is usable, and the channels are A1, B1 and so
/// on. `standardError` may be empty. Throws InputError where the sizes disagree.
[[nodiscard]] Response makeResponse(std::vector<double> hertz, std::size_t inputs, std::size_t outputs,
                                    Shared<Complex> x, Shared<double> standardError = {});

/// The inverse on each line, such as a dynamic stiffness, with inputs and outputs exchanged. Its bands are of
/// first order. It is NaN on a singular line. Throws InputError unless the response is square.
[[nodiscard]] Response inverseOf(const Response& response);

} // namespace pagefit
