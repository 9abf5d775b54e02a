#pragma once

#include "compute/findings/residuals.h"
#include "ui/document/snapshots.h"

#include <QList>

namespace pagefit {

enum class Tone { Good, Note, Caution, Bad };

/// Where to look for the evidence of a statement.
struct Evidence {
    enum class View { Residuals, Outliers };

    View view = View::Residuals;
    /// Show steps through these.
    std::vector<std::size_t> pages;
    std::optional<std::size_t> row;
};

/// A finding in plain words. It may hold names from the user's file.
struct Statement {
    enum class Remedy { None, ExcludeRow, RejectOutliers };

    Tone tone = Tone::Note;
    QString headline; ///< empty for a warning, which is all detail
    QString detail;
    std::optional<Evidence> evidence;
    Remedy remedy = Remedy::None;
};

/// What the window and the report say of a fit.
struct Verdict {
    Statement computed; ///< was the answer computed correctly?
    Statement fitted;   ///< do the data fit?
    /// Suspect experiments, outliers, noisy pages and warnings.
    QList<Statement> findings;
    QString leftOut; ///< a sentence; empty if nothing was
};

[[nodiscard]] Verdict describeFit(const Solution& solution, PageCover cover = PageCover::Excited);

/// What the user changed last, with the residual before and after. Nothing for a first fit.
[[nodiscard]] std::optional<Statement> describeRefit(const Solution& solution, PageCover cover);

/// A sentence, for a fit whose search judged no page.
[[nodiscard]] QString whyUnjudged(const Fit& fit);

} // namespace pagefit
