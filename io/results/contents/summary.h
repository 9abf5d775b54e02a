#pragma once

#include "io/analysis/dialect.h"
#include "io/run/run.h"

/// An outcome in words for people, whoever shows them. Pages and rows count from 1.
namespace pagefit {

enum class Tone { Good, Note, Caution, Bad };

struct Answer {
    Tone tone = Tone::Note;
    std::string headline;
    std::string detail = {};
};

/// Was X computed correctly, do the data fit, and was it measured soundly? Where a finding says that X is
/// wrong, none is Good. `relres` covers the pages that the reader counts. The outcome must have a fit.
[[nodiscard]] std::array<Answer, 3> verdictOf(const Outcome& outcome, const ResidualStatistics& relres);

struct SummaryLine {
    std::string label;
    std::string text;
};

/// From the files to the notes.
[[nodiscard]] std::vector<SummaryLine> summaryLines(const Outcome& outcome);
/// The method and the settings, in words.
[[nodiscard]] std::vector<SummaryLine> settingsLines(const Outcome& outcome);
/// The band, the order, the delay and the misfit.
[[nodiscard]] std::vector<SummaryLine> modelLines(const Model& model);
/// "3 poles that only serve the fit", or nothing where all are physical.
[[nodiscard]] std::string foldedModesText(const Model& model);
/// A heading, and a row with 95% intervals for each physical mode, or if `unfolded` for each mode.
[[nodiscard]] std::vector<std::vector<std::string>> modeTable(const Model& model, bool unfolded = false,
                                                              std::span<const Whirl> whirls = {});
/// ". Within the limit of 3", to follow describeLoopAxis(); or nothing.
[[nodiscard]] std::string limitRemark(const Outcome& outcome, const LoopAxis& axis);
/// "641.08 ± 0.12": the 95% interval to two digits, and the value to the same place.
[[nodiscard]] std::string withInterval(double value, double standardError);
/// How the points of a roving test fared.
[[nodiscard]] Answer verdictOfVisits(const Outcome& outcome);
/// How the shapes are scaled, and which of the other shapes each is most like. The outcome must have a model.
[[nodiscard]] std::vector<SummaryLine> shapeLines(const Outcome& outcome);

/// All of it as plain text. A brief one, for a prompt, has only the headline and the remedy of each finding.
[[nodiscard]] std::string summaryText(const Outcome& outcome, bool brief = false,
                                      const Dialect& dialect = {});

/// A "Written" line for each path, aligned with summaryText().
[[nodiscard]] std::string writtenText(const std::vector<std::filesystem::path>& paths);

/// Rows of cells as aligned columns of plain text.
[[nodiscard]] std::string tableText(const std::vector<std::vector<std::string>>& rows);

/// What the fit left out, as phrases such as "experiments 2, 5-6". Empty where it used everything.
[[nodiscard]] std::vector<std::string> leftOut(const Outcome& outcome);

} // namespace pagefit
