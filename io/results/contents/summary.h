#pragma once

#include "io/analysis/json.h"
#include "io/results/results.h"

/// A fit's summary, for scripts and for people. Pages and rows count from 1 in both.
namespace pagefit {

/// What a run adds to its results.
struct RunRecord {
    std::vector<std::string> notes; ///< as in Input
    double loadSeconds = 0;
    double writeSeconds = 0;
};

[[nodiscard]] Json summaryJson(const Results& results, const RunRecord& run);
[[nodiscard]] std::string summaryJsonText(const Results& results, const RunRecord& run);

/// Its code, severity, texts and remedy.
[[nodiscard]] Json findingJson(const Finding& finding);

/// The input, the solver, the settings and what was left out, as result files hold them.
[[nodiscard]] std::string settingsJsonText(const Results& results);

struct SummaryLine {
    std::string label;
    std::string text;
};

[[nodiscard]] std::vector<SummaryLine> summaryLines(const Results& results, const RunRecord& run);
/// The version, and each setting that is not empty, under its key in a .pagefit file.
[[nodiscard]] std::vector<SummaryLine> settingsLines(const Results& results);

/// summaryLines() and the findings, as two columns of plain text.
[[nodiscard]] std::string summaryText(const Results& results, const RunRecord& run);
[[nodiscard]] std::string summaryText(std::span<const SummaryLine> lines, std::span<const Finding> findings);

/// A "Written" line for each path, aligned with summaryText().
[[nodiscard]] std::string writtenText(const std::vector<std::filesystem::path>& paths);

/// What the fit left out, as phrases such as "experiments 2, 5-6". Empty where it used everything.
[[nodiscard]] std::vector<std::string> leftOut(const Results& results);

} // namespace pagefit
