#pragma once

#include "compute/estimate/transform.h"

namespace pagefit {

/// Distortion under a test signal that does not repeat: squares and cubes of an output and of an input
/// explain what the inputs leave of these spectra.
void findHarmonics(const Study& study, const Cut& cut, const Batch& spectra, std::vector<Finding>& findings);

} // namespace pagefit
