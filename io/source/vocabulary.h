#pragma once

#include "io/source/headings.h"

/// The words that analysers and people put above their columns.
namespace pagefit {

enum class Sense {
    None,
    Frequency,
    Real,
    Imaginary,
    Magnitude,
    Gain,  ///< a magnitude, unless another word says otherwise: "Gain: Phase"
    Level, ///< the same, but perhaps that of the drive
    Phase,
    Angle, ///< a phase, unless another word says otherwise
    Decibels,
    Unit,
    Minus,
    Filler,
    Response,
    Excitation,
    NoResponse,
    Bound,
};

/// Of a word in lower case.
[[nodiscard]] Sense senseOf(std::string_view word);

} // namespace pagefit
