#pragma once

#include "compute/base/progress.h"
#include "compute/pages/fit.h"

namespace pagefit {

/// A known way to get a wrong X.
enum class Mistake { Conjugated, PlainTranspose, SinglePrecision };

/// Stable, for scripts: "conjugated", "plain-transpose" or "single-precision".
[[nodiscard]] std::string_view mistakeName(Mistake mistake);

/// The judgement on an X from elsewhere.
struct Audit {
    Fit theirs;                          ///< its relres is the residual that their X leaves
    Fit ours;                            ///< its relres is the best possible
    std::vector<double> distance;        ///< of each page: ‖their X − our X‖ / ‖our X‖
    std::vector<std::size_t> wrongPages; ///< those that fail the check, furthest from our X first
    std::optional<Mistake> cause;        ///< only if it explains nine in ten of the wrong pages
    std::size_t explainedPages = 0;      ///< by the cause
};

/// `x` is laid out as Fit::x. No outliers are sought, whatever the options say.
[[nodiscard]] Audit auditAnswer(const Batch& batch, std::span<const Complex> x, FitOptions options = {},
                                const Progress& progress = {});

/// The relres of a page's worst output; NaN if any is.
[[nodiscard]] double worstRelres(const Fit& fit, std::size_t page);

} // namespace pagefit
