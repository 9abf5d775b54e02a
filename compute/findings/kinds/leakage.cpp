#include "compute/base/chance.h"
#include "compute/base/parallel.h"
#include "compute/findings/examination.h"
#include "compute/pages/places.h"

#include <fmt/core.h>

#include <numbers>

namespace pagefit {
namespace {

/// A peak narrower than a line spoils the residual so much that its bias hides in the noise. Returns the
/// share of the output that the fit loses there, or 0 where this is no such peak.
double lostAtPeak(const Fit& fit, std::size_t page, std::size_t input, std::size_t output)
{
    // The window's main lobe ends two lines away.
    constexpr std::size_t beside = 3;
    // The fit then loses 9% of the power.
    constexpr double leastRelres = 0.3;
    if (page < beside || page + beside >= fit.shape.pages)
        return 0;
    const auto relres = [&](std::size_t at) { return fit.relres[at * fit.shape.outputs + output]; };
    if (!(relres(page) > leastRelres &&
          relres(page) > 2 * std::max(relres(page - beside), relres(page + beside))))
        return 0;
    const auto size = [&](std::size_t at) { return std::abs(fit.x[fit.entry(at, input, output)]); };
    const double flank = std::max(size(page - beside), size(page + beside));
    const bool peak =
        size(page) > 2 * flank && size(page) - flank > beyondChance * std::numbers::sqrt2 *
                                                           fit.standardError[fit.entry(page, input, output)];
    return peak ? relres(page) * relres(page) : 0;
}

/// The share by which the window spoils the worst entry at this place of the curve, beyond its noise.
double biasAt(const Batch& batch, const Fit& fit, std::span<const std::size_t> curve, std::size_t place)
{
    const std::size_t page = curve[place];
    if (batch.pageNumbers[curve[place + 1]] != batch.pageNumbers[curve[place - 1]] + 2 ||
        batch.pageNumbers[page] < 3)
        return 0;
    const std::size_t entries = fit.entry(1, 0, 0);
    const double freedom = fit.freedom[page * fit.shape.outputs];
    // Of a line's variance, under this share passes into a sixth of the second difference.
    constexpr double passed = 0.13;
    // Among very many values, and with few rows, noise alone reaches further. The least is for 1,600 values.
    constexpr double leastLogarithm = 12;
    const double limit =
        passed * std::max(leastLogarithm, std::log(100 * static_cast<double>(curve.size() * entries))) *
        (1 + 6 / freedom);
    const auto variance = [&](std::size_t index) {
        return fit.standardError[index] * fit.standardError[index];
    };
    double share = 0;
    for (std::size_t output = 0, at = page * entries; output < fit.shape.outputs; ++output)
        for (std::size_t input = 0; input < fit.shape.columns; ++input, ++at) {
            const double bias = std::norm(fit.x[at + entries] - 2.0 * fit.x[at] + fit.x[at - entries]) / 36;
            if (3 * bias > limit * (variance(at - entries) + variance(at) + variance(at + entries)))
                share = std::max(share, std::sqrt(bias / std::norm(fit.x[at])));
            if (batch.references == 0)
                share = std::max(share, lostAtPeak(fit, page, input, output));
        }
    return share;
}

} // namespace

/// A Hann window biases each line by a sixth of the second difference of X.
void findLeakage(Examination& exam)
{
    const Fit& fit = exam.fit;
    const Batch& batch = exam.batch;
    const std::span<const std::size_t> curve = exam.curve();
    if (exam.method()->taper != Provenance::Taper::Hann)
        return;
    const auto tones = std::ranges::find(exam.findings, FindingKind::InputTone, &Finding::kind);
    const auto nearTone = [&](std::size_t page) {
        return tones != exam.findings.end() &&
               std::ranges::any_of(tones->evidence.pages,
                                   [page](std::size_t tone) { return page <= tone + 5 && tone <= page + 5; });
    };
    std::vector<double> biases(curve.size());
    parallelFor(curve.size(), 8192 / fit.entry(1, 0, 0), [&](std::size_t begin, std::size_t end) {
        for (std::size_t place = std::max<std::size_t>(begin, 1); place < std::min(end, curve.size() - 1);
             ++place)
            biases[place] = biasAt(batch, fit, curve, place);
    });
    Evidence evidence;
    std::vector<double> shares;
    for (std::size_t place = 1; place + 1 < curve.size(); ++place) {
        const std::size_t page = curve[place];
        const double share = biases[place];
        // This raises a damping by as much, which is less than two tests of one structure differ by.
        constexpr double mostBias = 3 * negligibleEffect;
        if (share <= mostBias || nearTone(page))
            continue;
        if (evidence.pages.empty() || page > evidence.pages.back() + 4) {
            evidence.pages.push_back(page);
            shares.push_back(share);
        } else if (share > shares.back()) {
            evidence.pages.back() = page;
            shares.back() = share;
        }
    }
    if (shares.empty())
        return;
    const double worst = std::ranges::max(shares);
    const std::string message = fmt::format("X changes faster {} than the segments resolve. It is off by "
                                            "{:.0f}% or more there: peaks are too low, and "
                                            "damping too high. Use the local method, or longer segments.",
                                            describePages(batch, evidence.pages), 100 * std::min(worst, 0.5));
    exam.add({FindingKind::Leakage, worst > plainlyWrong ? Severity::Fault : Severity::Caution,
              "Peaks are too narrow for the segments.", message, std::move(evidence),
              exam.usingMethod("Use the local method", "local")});
}

} // namespace pagefit
