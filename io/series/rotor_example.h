#pragma once

#include "compute/examples/simulated_rotor.h"
#include "io/results/writers/dataset.h"
#include "io/series/series_plan.h"

/// The simulated rotor, as it is written to files and as the window opens it.
namespace pagefit {

/// `current`, `position` and `excitation` as time x channel x run, with the rate and the speed.
[[nodiscard]] Dataset rotorDataset(const SimulatedRotor& rotor);

/// At each of rotorExampleSpeeds, with its channels chosen.
[[nodiscard]] SeriesPlan rotorExamplePlan(const Progress& progress = {});

} // namespace pagefit
