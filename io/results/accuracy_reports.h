#pragma once

#include "compute/verify/accuracy/audit.h"
#include "compute/verify/accuracy/comparison.h"
#include "compute/verify/selftest/selftest.h"
#include "io/analysis/json.h"
#include "io/results/results.h"

/// Comparisons, audits and self-tests as JSON and as files. Pages count from 1.
namespace pagefit {

struct ComparisonResults {
    const Analysis& analysis;
    const Batch& batch;
    const Comparison& comparison;
};

[[nodiscard]] Json comparisonJson(const ComparisonResults& results);

/// Throws what writeComparison() would for this extension, so that it can be refused before the long work.
void requireComparisonFormat(const std::filesystem::path& path);

/// All or none. A .json file holds the summary, a .csv file each page's figures, and .npz, .mat and .h5 both.
void writeComparison(const std::vector<std::filesystem::path>& paths, const ComparisonResults& results,
                     const Progress& progress = {}, CsvStyle style = CsvStyle::CommaAndPoint);

/// The results of the audited X, with its distance from ours and the best possible residual beside them.
[[nodiscard]] Outcome auditOutcome(Analysis analysis, std::shared_ptr<const Input> input,
                                   const std::shared_ptr<const Audit>& audit);

/// The summary of the audited X, with the cause, the wrong pages and the verdict.
[[nodiscard]] Json auditJson(const Outcome& outcome, const Audit& audit, double writeSeconds);

[[nodiscard]] Json selfTestJson(const SelfTest& test);
[[nodiscard]] std::string selfTestText(const SelfTest& test);

/// JSON for a name that ends in .json, and otherwise text.
void writeSelfTest(const std::filesystem::path& path, const SelfTest& test);

} // namespace pagefit
