#pragma once

#include "io/results/results.h"

#include <iosfwd>

namespace pagefit {

/// Writes each entry of X as a frequency response function: dataset 58 in text, complex double precision.
/// A channel with no node takes its number for one. What else the response holds follows the last dataset,
/// where other programs do not look.
void writeUff(std::ostream& stream, const Outcome& outcome, const Progress& progress = {});

} // namespace pagefit
