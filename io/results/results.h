#pragma once

#include "compute/pages/fit.h"
#include "io/analysis/analysis.h"

namespace pagefit {

/// A further result to write beside the usual ones.
struct ExtraResult {
    std::string name;
    std::span<const double> values;
    bool perOutput = false; ///< k a page, like relres; otherwise one
};

/// A fit with all that describes it.
struct Results {
    const Analysis& analysis;
    const Batch& batch;
    const Fit& fit;
    std::vector<ExtraResult> extras = {};
};

enum class CsvStyle { CommaAndPoint, SemicolonAndComma };

class StagedFiles;

/// Throws what writeResults() would for these paths, so that they can be refused before the long work.
void checkResultPaths(const std::vector<std::filesystem::path>& paths,
                      const std::vector<std::filesystem::path>& inputs);

/// One of several files that are to be written all or none. The caller commits.
void stageResults(StagedFiles& files, const std::filesystem::path& path, const Results& results,
                  const Progress& progress = {}, CsvStyle style = CsvStyle::CommaAndPoint);

/// Writes each file in the format that its extension names: .csv, .mat, .npz, .h5, .uff or .pagefit.
/// All are written or none: after a failure or Cancel, earlier files are as they were.
/// Throws InputError for an unknown extension, or for a path that is one of the inputs.
void writeResults(const std::vector<std::filesystem::path>& paths, const Results& results,
                  const Progress& progress = {}, CsvStyle style = CsvStyle::CommaAndPoint);

} // namespace pagefit
