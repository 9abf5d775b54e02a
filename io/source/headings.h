#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

/// What the heading of a column, or the name of an array, says about its part in a finished response.
namespace pagefit {

enum class Quantity { Unknown, Frequency, Real, Imaginary, Magnitude, Phase };

struct Heading {
    Quantity quantity = Quantity::Unknown;
    int weight = 0; ///< how plainly it names that. Of a gain and a drive's amplitude, the gain weighs more.
    bool decibels = false;
    bool minus = false;       ///< it starts with one, which may belong to a name: "-X real"
    bool minusOnPart = false; ///< it stands right before the quantity: "-Im(Z)", "neg. Phase"
    std::string unit;
    std::string title;              ///< what is left: "Lower bearing" of "Lower bearing real (g/N)"
    std::vector<std::string> words; ///< of the title, in lower case
};

/// With a `unit`, the text is not searched for one.
[[nodiscard]] Heading readHeading(std::string_view text, std::string_view unit = {});

/// How likely something is the response that its file was saved for, the likeliest first.
enum class Standing {
    Stated, ///< its format says so
    Named,  ///< H, FRF, Z, S21, or no name at all
    Plain,
    Excitation, ///< the spectrum of an input
    Other,      ///< a cross spectrum, a noise level, a fit
};

[[nodiscard]] Standing standingOf(std::span<const std::string> words);

/// "low", "std" and the like, which make a column an error or a bound of the one without them.
[[nodiscard]] bool marksBound(std::string_view word);

/// "A", "b2" and "A_meas" are sides of a fit.
[[nodiscard]] bool namesSide(std::span<const std::string> words);

} // namespace pagefit
