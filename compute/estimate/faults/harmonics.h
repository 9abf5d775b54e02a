#pragma once

#include "compute/estimate/transform.h"

namespace pagefit {

/// Distortion under a test signal that does not repeat: squares and cubes of an output and of an input
/// explain what the inputs leave of these spectra. `card` is the one that made them, if any did.
void findHarmonics(const Study& study, const Cut& cut, const Batch& spectra, const SamplesOnCard* card,
                   std::vector<Finding>& findings);

} // namespace pagefit
