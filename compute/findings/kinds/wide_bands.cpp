#include "compute/findings/examination.h"

#include <fmt/core.h>

namespace pagefit {

/// A large residual does no harm where many rows average it out, or where it is a loop's disturbance. The
/// bands tell what it does to X.
void findWideBands(Examination& exam)
{
    // Beyond this, the 95% band cannot tell X from a response of half its size.
    constexpr double widestBand = 0.5;
    Evidence evidence;
    double widest = 0;
    for (std::size_t output = 0; output < exam.bands().size(); ++output)
        if (const double band = exam.bands()[output]; band > widestBand) {
            evidence.channels.push_back(exam.batch.outputs[output].name);
            widest = std::max(widest, band);
        }
    if (widest > 0)
        exam.add({FindingKind::WideBands, Severity::Caution, "The residual leaves X uncertain.",
                  fmt::format(
                      "The 95% bands are up to {:.0f}% of X, over all pages of an output. Drive harder, or "
                      "take more experiments.",
                      100 * widest),
                  std::move(evidence)});
}

} // namespace pagefit
