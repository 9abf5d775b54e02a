#pragma once

#include "io/results/results.h"

#include <iosfwd>

namespace pagefit {

/// Writes each entry of X as a frequency response function: dataset 58 in text, complex double precision.
/// The response node is the number of the output, and the reference node that of the input.
void writeUff(std::ostream& stream, const Results& results, const Progress& progress = {});

} // namespace pagefit
