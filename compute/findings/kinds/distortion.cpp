#include "compute/base/order_statistics.h"
#include "compute/findings/examination.h"
#include "compute/findings/roughness.h"

#include <fmt/core.h>

#include <numbers>

namespace pagefit {

/// Rows that repeat an input share its distortion, so that their residuals do not show it. X does: it is
/// rougher from line to line than its bands allow.
void findDistortion(Examination& exam)
{
    const Fit& fit = exam.fit;
    const std::span<const std::size_t> curve = exam.curve();
    if (fit.options.errors == ErrorSource::Scatter || curve.empty() || exam.repeats().empty())
        return;
    std::vector<double> sixth;
    std::vector<double> eighth;
    std::vector<double> shares;
    for (std::size_t entry = 0; entry < std::min<std::size_t>(fit.entry(1, 0, 0), 16); ++entry) {
        const Roughness roughness(exam.batch.axis, fit, curve, entry);
        for (const std::size_t place : spreadIndices(curve.size() - 8, 256)) {
            const LineDifference difference = roughness.at(place + 1, 6);
            if (!(difference.expected > 0))
                continue;
            sixth.push_back(difference.square / difference.expected);
            eighth.push_back(roughness.at(place, 8).square / difference.expected);
            shares.push_back(difference.square / std::norm(fit.x[fit.entry(curve[place + 4], 0, 0) + entry]));
        }
    }
    const double factor = std::sqrt(medianOf(sixth) / std::numbers::ln2);
    // A sharp peak makes the lines around it rough, and scatter all of them: its lowest fifth reaches a third
    // of its median, and this is a third of that.
    constexpr double leastOfMedian = 0.1;
    const auto isEven = [](std::vector<double> values) {
        std::ranges::sort(values);
        return !values.empty() && values[values.size() / 5] > leastOfMedian * values[values.size() / 2];
    };
    if (!isEven(sixth) && !isEven(shares))
        return;
    // A curve that is only sampled coarsely loses half or more with two further differences, and scatter
    // nothing.
    constexpr double leastKept = 0.6;
    // Bands that are half as wide as they should be miss X on half of the lines.
    constexpr double leastFactor = 2;
    // Squared shares of X: a scatter of 30% is no curve at all, and one of 0.1% is no concern.
    constexpr double mostShare = 0.06;
    constexpr double leastShare = 1e-6;
    if (!(factor > leastFactor && medianOf(eighth) > leastKept * medianOf(sixth) &&
          medianOf(shares) < mostShare && medianOf(shares) > leastShare))
        return;
    exam.add(
        {FindingKind::Distortion,
         Severity::Caution,
         "The response is not quite linear.",
         fmt::format(
             "X scatters by {:.2g}% from line to line, {:.3g} times what the noise explains. Experiments "
             "that "
             "repeat an input share its distortion, so the bands are that much too narrow. Take them from "
             "the scatter, or drive more gently.",
             100 * std::sqrt(medianOf(shares) / std::numbers::ln2), factor),
         {},
         Remedy{"Widen the bands", {{"errors", "scatter"}}}},
        std::sqrt(medianOf(shares) / std::numbers::ln2));
}

} // namespace pagefit
