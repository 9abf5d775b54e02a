#pragma once

#include "compute/examples/plate.h"
#include "io/analysis/analysis.h"

/// The simulated modal test, as it is written to a folder and as the window opens it.
namespace pagefit {

/// point1.uff and so on, and geometry.uff. Throws InputError unless the folder is new or empty.
void writePlate(const SimulatedPlate& plate, const std::filesystem::path& folder,
                const Progress& progress = {});

[[nodiscard]] Source plateSource(const SimulatedPlate& plate);

/// The roles of its channels, in either.
[[nodiscard]] RecordingChoice plateChoice();

} // namespace pagefit
