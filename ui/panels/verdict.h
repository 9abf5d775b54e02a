#pragma once

#include "compute/findings/residuals.h"
#include "io/results/contents/summary.h"
#include "ui/document/snapshots.h"

#include <QList>

namespace pagefit {

/// A finding in plain words. It may hold names from the user's file.
struct Statement {
    Tone tone = Tone::Note;
    QString headline;
    QString detail;
    std::optional<Evidence> evidence;
    std::optional<Remedy> remedy;
    Topic topic = Topic::Fit;
};

[[nodiscard]] Statement statementOf(const Finding& finding);
/// A statement whose headline is the first sentence of `text`.
[[nodiscard]] Statement headedStatement(Tone tone, std::string_view text);

/// What the window and the report say of a fit.
struct Verdict {
    Statement computed;        ///< was the answer computed correctly?
    Statement fitted;          ///< do the data fit?
    Statement measured;        ///< was it measured soundly?
    QList<Statement> findings; ///< gravest first
    QString leftOut;           ///< a sentence; empty if nothing was
};

/// Of a finished response it has only the first answer, which says so, and the findings that its file holds.
[[nodiscard]] Verdict describeFit(const Solution& solution, PageCover cover = PageCover::Excited);

/// What the user changed last, with the residual before and after. Nothing for a first fit.
[[nodiscard]] std::optional<Statement> describeRefit(const Solution& solution, PageCover cover);

} // namespace pagefit
