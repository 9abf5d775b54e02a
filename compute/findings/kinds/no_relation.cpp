#include "compute/findings/examination.h"

#include <fmt/core.h>

namespace pagefit {

/// A residual that says nothing, or that says that A and B are unrelated.
void findNoRelation(Examination& exam)
{
    const Fit& fit = exam.fit;
    const auto rows = static_cast<double>(fit.shape.rows - fit.options.excludedRows.size());
    const auto columns = static_cast<double>(fit.shape.columns);
    if (std::ranges::none_of(fit.freedom, [](float freedom) { return freedom > 0; })) {
        exam.add({"no-freedom", Topic::Fit, Severity::Note, "The residual cannot tell whether the data fit.",
                  fmt::format("With {} rows for {} unknowns the residual is zero by construction, and says "
                              "nothing about the quality of the data.",
                              rows, columns)});
        return;
    }
    const ResidualStatistics relres = fit.summary.relres;
    const double meanSquare = relres.mean * relres.mean + relres.deviation * relres.deviation;
    // A wrong X has large residuals too, and then the data are not to blame.
    const bool computedCorrectly = 10 * fit.summary.counts.failed <= fit.shape.pages;
    if (computedCorrectly && meanSquare * rows / (rows - columns) > 0.9)
        exam.add({"no-relation", Topic::Fit, Severity::Fault, "The data do not fit.",
                  "A explains B no better than chance. The solver is not at fault: check that the right "
                  "arrays were chosen, and that their rows and pages belong together."});
}

} // namespace pagefit
