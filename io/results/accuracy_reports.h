#pragma once

#include "compute/verify/accuracy/audit.h"
#include "compute/verify/accuracy/comparison.h"
#include "compute/verify/selftest/selftest.h"
#include "io/results/contents/summary.h"

/// Comparisons, audits and self-tests as JSON and as files. Pages count from 1.
namespace pagefit {

struct ComparisonResults {
    const Analysis& analysis;
    const Batch& batch;
    const Comparison& comparison;
};

[[nodiscard]] Json comparisonJson(const ComparisonResults& results);

/// Throws what writeComparison() would for these paths, so that they can be refused before the long work.
void checkComparisonPaths(const std::vector<std::filesystem::path>& paths,
                          const std::vector<std::filesystem::path>& inputs);

/// All or none. A .json file holds the summary, a .csv file each page's figures, and .npz, .mat and .h5 both.
void writeComparison(const std::vector<std::filesystem::path>& paths, const ComparisonResults& results,
                     const Progress& progress = {}, CsvStyle style = CsvStyle::CommaAndPoint);

/// The results of the audited X, with its distance from ours and the best possible residual beside them.
[[nodiscard]] Results auditResults(const Analysis& analysis, const Batch& batch, const Audit& audit);

/// The summary of the audited X, with the cause, the wrong pages and the verdict.
[[nodiscard]] Json auditJson(const Analysis& analysis, const Batch& batch, const Audit& audit,
                             const RunRecord& run);

[[nodiscard]] Json selfTestJson(const SelfTest& test);
[[nodiscard]] std::string selfTestText(const SelfTest& test);

/// JSON for a name that ends in .json, and otherwise text.
void writeSelfTest(const std::filesystem::path& path, const SelfTest& test);

} // namespace pagefit
