#include "compute/findings/examination.h"

#include <fmt/core.h>

namespace pagefit {

/// A large residual does no harm where many rows average it out, or where it is a loop's disturbance. The
/// bands tell what it does to X.
void findWideBands(Examination& exam)
{
    // Beyond this, the 95% band cannot tell X from a response of half its size.
    constexpr double widestBand = 0.5;
    const Fit& fit = exam.fit;
    const auto [m, n, k, pages] = fit.shape;
    // Each entry counts by what it adds to the output, so units drop out.
    std::vector<double> bands(k);
    std::vector<double> sizes(k);
    for (const std::size_t page : spreadIndices(pages, 2048))
        for (std::size_t output = 0; output < k && fit.excited[page] != 0; ++output) {
            const double freedom = fit.freedom[page * k + output];
            const double factor = freedom * std::expm1(std::log(20) / freedom);
            for (std::size_t input = 0; input < n; ++input) {
                const double drive = fit.columnNorm[page * n + input];
                const double error = drive * fit.standardError[fit.entry(page, input, output)];
                if (!std::isfinite(factor * error))
                    continue;
                bands[output] += factor * error * error;
                sizes[output] += std::norm(drive * fit.x[fit.entry(page, input, output)]);
            }
        }
    Evidence evidence;
    double widest = 0;
    for (std::size_t output = 0; output < k; ++output)
        if (const double band = std::sqrt(bands[output] / sizes[output]); band > widestBand) {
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
