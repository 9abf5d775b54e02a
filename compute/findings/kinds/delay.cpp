#include "compute/base/order_statistics.h"
#include "compute/findings/examination.h"

#include <fmt/core.h>

#include <numbers>

namespace pagefit {

/// The phase turns steadily from line to line, by a delay that is a good part of the segment.
void findDelay(Examination& exam)
{
    const Fit& fit = exam.fit;
    const std::span<const std::size_t> curve = exam.curve();
    if (exam.method()->taper != Provenance::Taper::Hann || curve.empty())
        return;
    std::vector<Complex> turns(fit.entry(1, 0, 0));
    std::size_t pairs = 0;
    double spacing = 0;
    for (const std::size_t place : spreadIndices(curve.size() - 1, 1024)) {
        const std::size_t page = curve[place];
        if (exam.batch.pageNumbers[curve[place + 1]] != exam.batch.pageNumbers[page] + 1)
            continue;
        ++pairs;
        spacing = exam.batch.axis[page + 1] - exam.batch.axis[page];
        for (std::size_t entry = 0; entry < turns.size(); ++entry)
            if (const Complex turn = fit.x[fit.entry(page + 1, 0, 0) + entry] *
                                     std::conj(fit.x[fit.entry(page, 0, 0) + entry]);
                turn != 0.0)
                turns[entry] += turn / std::abs(turn);
    }
    double share = 0;
    std::size_t worst = 0;
    for (std::size_t entry = 0; entry < turns.size(); ++entry) {
        const double own = -std::arg(turns[entry]) / (2 * std::numbers::pi);
        if (2 * std::abs(turns[entry]) > static_cast<double>(pairs) && std::abs(own) > std::abs(share)) {
            share = own;
            worst = entry;
        }
    }
    // A shorter delay lowers X by under 0.6%.
    constexpr double leastShare = 0.03;
    if (pairs < leastPooledPages || std::abs(share) <= leastShare)
        return;
    const std::string& name = exam.batch.outputs[worst / fit.shape.columns].name;
    // The Hann window's overlap with itself, that much later.
    const double angle = 2 * std::numbers::pi * std::abs(share);
    const double kept =
        ((1 - std::abs(share)) * (2 + std::cos(angle)) + 1.5 * std::sin(angle) / std::numbers::pi) / 3;
    exam.add(
        {FindingKind::Delay,
         Severity::Caution,
         "The response is delayed against the segments.",
         fmt::format(
             "'{}' {} the input by {:.3g} ms, which is {:.0f}% of a segment. X is {:.2g}% too low for it, "
             "and noisier. Use the local method, or longer segments.",
             name, share > 0 ? "lags" : "leads", 1000 * std::abs(share) / spacing, 100 * std::abs(share),
             100 * (1 - kept)),
         {.channels = {name}},
         exam.usingMethod("Use the local method", "local")},
        1 - kept);
}

} // namespace pagefit
