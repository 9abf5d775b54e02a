#pragma once

#include "compute/fit.h"
#include "io/analysis.h"

namespace pagefit {

/// A fit with all that describes it.
struct Results {
    const Analysis& analysis;
    const Batch& batch;
    const Fit& fit;
};

enum class CsvStyle { CommaAndPoint, SemicolonAndComma };

/// Writes each file in the format that its extension names: .csv, .mat, .npz, .h5, .uff or .pagefit.
/// All are written or none: after a failure or Cancel, earlier files are as they were.
/// Throws InputError for an unknown extension, or for a path that is one of the inputs.
void writeResults(const std::vector<std::filesystem::path>& paths, const Results& results,
                  const Progress& progress = {}, CsvStyle style = CsvStyle::CommaAndPoint);

} // namespace pagefit
