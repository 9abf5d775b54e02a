#pragma once

#include "io/formats/hdf5/strings.h"
#include "io/formats/workspace.h"

namespace pagefit {

/// MATLAB and Octave store their column-major arrays with the axes reversed.
enum class Hdf5Axes { AsStored, Reversed };

/// An array, or the reason why the dataset is none. `notes` hears of chunks that were never written.
[[nodiscard]] Variable describeHdf5Dataset(const SharedFile& file, hid_t dataset, const std::string& name,
                                           Hdf5Axes axes, std::vector<std::string>& notes);

} // namespace pagefit
