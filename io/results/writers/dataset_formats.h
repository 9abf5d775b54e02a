#pragma once

#include "io/results/writers/dataset.h"

/// The formats behind writeDataset().
namespace pagefit {

using BytesWritten = std::function<void(std::size_t)>;

void writeNpz(StagedFiles& files, const std::filesystem::path& path, const Dataset& dataset,
              const BytesWritten& written);

/// Version 6, which every MATLAB and Octave reads.
void writeMat(StagedFiles& files, const std::filesystem::path& path, const Dataset& dataset,
              const BytesWritten& written);

/// Complex numbers and flags have the types that h5py gives them.
void writeHdf5(StagedFiles& files, const std::filesystem::path& path, const Dataset& dataset,
               const BytesWritten& written);

} // namespace pagefit
