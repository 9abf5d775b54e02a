#include "compute/base/wording.h"
#include "compute/findings/examination.h"
#include "compute/findings/residuals.h"

#include <fmt/core.h>

namespace pagefit {

/// A residual that says nothing, or that says that A and B are unrelated.
void findNoRelation(Examination& exam)
{
    const Fit& fit = exam.fit;
    const std::size_t rows = fit.shape.rows - fit.options.excludedRows.size();
    if (!exam.hasFreedom()) {
        exam.add({FindingKind::NoFreedom, Severity::Note, "The residual cannot tell whether the data fit.",
                  fmt::format("With {} rows for {} unknowns the residual is zero by construction, and says "
                              "nothing about the quality of the data.",
                              rows, fit.shape.columns)});
        return;
    }
    // A wrong X has large residuals too, and then the data are not to blame. In a closed loop the residual
    // holds the disturbance, so the estimator judges by its fit on the references.
    if (10 * fit.summary.counts.failed > fit.shape.pages || exam.batch.references > 0)
        return;
    const std::vector<std::size_t> unrelated = outputsFittedByChance(exam.batch, fit);
    Finding finding = noRelation();
    if (unrelated.size() < fit.shape.outputs) {
        for (const std::size_t output : unrelated)
            finding.evidence.channels.push_back(exam.batch.outputs[output].name);
        finding.kind = FindingKind::DeadChannel;
        finding.severity = Severity::Caution;
        finding.headline =
            firstFew(unrelated.size(),
                     [&](std::size_t index) { return '\'' + finding.evidence.channels[index] + '\''; }) +
            (unrelated.size() == 1 ? " does not respond." : " do not respond.");
        finding.message =
            "The inputs explain it no better than chance, so its X is noise. Check its sensor and cable.";
    }
    if (!unrelated.empty())
        exam.add(std::move(finding));
}

} // namespace pagefit
