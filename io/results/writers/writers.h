#pragma once

#include "compute/estimate/recording.h"
#include "io/results/results.h"
#include "io/results/writers/dataset.h"

/// The formats behind writeDataset() and writeResults(), but for CSV.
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

/// Text of just this width. Other programs count the columns of a UFF record in bytes, and read ASCII.
[[nodiscard]] std::string asciiField(std::string_view utf8, std::size_t width);

/// A dataset 58 in single precision.
[[nodiscard]] std::string uffTimeRecord(const TimeSeries& series, double rate, bool isInput);

/// Writes each entry of X as a frequency response function: dataset 58 in text, complex double precision.
/// A channel with no node takes its number for one. What else the response holds follows the last dataset,
/// where other programs do not look.
void writeUff(std::ostream& stream, const Outcome& outcome, const Progress& progress = {});

} // namespace pagefit
