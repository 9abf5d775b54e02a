#pragma once

#include "io/results/writers/dataset.h"

/// The formats behind writeDataset().
namespace pagefit {

void writeNpz(StagedFiles& files, const std::filesystem::path& path, const Dataset& dataset,
              const std::function<void(std::size_t bytes)>& written);

/// Version 6, which every MATLAB and Octave reads.
void writeMat(StagedFiles& files, const std::filesystem::path& path, const Dataset& dataset,
              const std::function<void(std::size_t bytes)>& written);

/// Complex numbers and flags have the types that h5py gives them.
void writeHdf5(StagedFiles& files, const std::filesystem::path& path, const Dataset& dataset,
               const std::function<void(std::size_t bytes)>& written);

} // namespace pagefit
