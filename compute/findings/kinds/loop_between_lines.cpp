#include "compute/findings/examination.h"

#include <fmt/core.h>

namespace pagefit {

/// Between the lines of a periodic test signal only disturbances move a loop, and there the ratio of output
/// to input is the controller's inverse: a smooth curve of its own, from which the driven lines stand off.
/// Without feedback it is noise there, or the same curve.
void findLoopBetweenLines(Examination& exam)
{
    // A driven line stands 6 dB over its neighbours, as a group does among excited pages.
    constexpr double mostBetween = 0.5;
    const Fit& fit = exam.fit;
    const Batch& batch = exam.batch;
    if (batch.references > 0 || fit.shape.columns > 1 || !exam.rowsAre(Subject::Segments) ||
        exam.method()->taper != Provenance::Taper::None)
        return;
    for (std::size_t output = 0; output < fit.shape.outputs; ++output) {
        const auto x = [&](std::size_t page) { return fit.x[fit.entry(page, 0, output)]; };
        std::size_t peaks = 0;
        Evidence evidence{.channels = {batch.inputs.front().name, batch.outputs[output].name}};
        double effect = 0;
        for (std::size_t page = 2; page + 1 < fit.shape.pages; ++page) {
            const double between =
                std::max(fit.columnNorm[page - 1], fit.columnNorm[page + 1]) / fit.columnNorm[page];
            if (fit.excited[page] == 0 || !(between < mostBetween) || fit.rank[page - 1] < 1 ||
                fit.rank[page + 1] < 1)
                continue;
            const Complex mean = (x(page - 1) + x(page + 1)) / 2.0;
            const double apart = std::abs(x(page) - mean);
            // Two values agree within this share of their size one time in sixty, if they are noise.
            constexpr double agreement = 0.25;
            // A line on which both curves agree tells nothing.
            if (apart < agreement * std::abs(x(page)))
                continue;
            ++peaks;
            if (!(std::abs(x(page - 1) - x(page + 1)) < agreement * std::min(std::abs(mean), apart)))
                continue;
            evidence.pages.push_back(page);
            // A line between that counts as excited is wrong outright. A driven one is biased by the
            // disturbance's share.
            effect += (fit.excited[page - 1] + fit.excited[page + 1] > 0 ? 1 : between * between) * apart /
                      std::abs(x(page));
        }
        // Chance gives three of twelve lines once in a thousand times, and that share of more lines more
        // rarely.
        constexpr std::size_t leastLines = 3;
        constexpr double leastShare = 0.25;
        if (evidence.pages.size() < leastLines || shareOf(evidence.pages.size(), peaks) < leastShare)
            continue;
        effect /= static_cast<double>(evidence.pages.size());
        if (effect < negligibleEffect)
            continue;
        const std::string message =
            fmt::format("Between the lines that the test signal drives, '{}' follows '{}' by another law, as "
                        "under feedback. "
                        "There X is the controller's inverse, and on weakly driven lines a blend. Name the "
                        "injected test signal as the reference.",
                        evidence.channels[0], evidence.channels[1]);
        return exam.add({FindingKind::Feedback, Severity::Fault, "The input seems to follow the output.",
                         message, std::move(evidence)},
                        effect);
    }
}

} // namespace pagefit
