#include "compute/base/parallel.h"
#include "compute/findings/examination.h"

#include <fmt/core.h>

#include <numbers>
#include <numeric>

namespace pagefit {
namespace {

constexpr std::size_t earlyLags = 30;
/// A filter or a short lead of the output spreads the start of a response this far.
constexpr int spreadLags = 5;

/// Adds a line's parts to two stretches of the impulse response, at the lags that follow those of the values,
/// each `step` further on. Each turn waits for the last, so two take no longer than one.
void addToLags(Complex first, Complex second, Complex step, std::array<double, earlyLags>& ofFirst,
               std::array<double, earlyLags>& ofSecond)
{
    const auto turn = [step](Complex& value) {
        value = {value.real() * step.real() - value.imag() * step.imag(),
                 value.real() * step.imag() + value.imag() * step.real()};
        return value.real();
    };
    for (std::size_t lag = 0; lag < earlyLags; ++lag) {
        ofFirst[lag] += turn(first);
        ofSecond[lag] += turn(second);
    }
}

/// What turns the value on one page into its part of an impulse response, for any entry.
struct PageWeights {
    std::size_t above = 0; ///< the place of the next line on the curve; pages that are missing are bridged
    double way = 0;        ///< towards it from the one before
    double width = 0;
    double taper = 0;
    Complex step;      ///< one lag earlier
    Complex toEarly;   ///< to the lag before the first early one
    Complex toEarlier; ///< to a quarter of the row before the impulse
};

std::vector<PageWeights> weightsOfPages(std::span<const double> axis, std::span<const std::size_t> lines)
{
    const std::size_t last = lines.back();
    std::vector<PageWeights> weights(last + 1);
    const auto weightsAt = [&](std::size_t page) -> PageWeights {
        const auto above =
            static_cast<std::size_t>(std::lower_bound(lines.begin() + 1, lines.end(), page) - lines.begin());
        const double way =
            (axis[page] - axis[lines[above - 1]]) / (axis[lines[above]] - axis[lines[above - 1]]);
        // Each line stands for the axis halfway to its neighbours, and the first for all below it too.
        const double width = (axis[std::min(page + 1, last)] - (page == 0 ? -axis[0] : axis[page - 1])) / 2 *
                             static_cast<double>(last) / axis[last];
        const double angle = -std::numbers::pi * axis[page] / axis[last];
        return {above,
                std::max(way, 0.0),
                width,
                width * std::pow(std::cos(angle / 2), 4),
                std::polar(1.0, angle),
                std::polar(1.0, angle * spreadLags),
                std::polar(1.0, angle * static_cast<double>(last) / 2)};
    };
    parallelFor(weights.size(), 256, [&](std::size_t begin, std::size_t end) {
        for (std::size_t page = begin; page < end; ++page)
            weights[page] = weightsAt(page);
    });
    return weights;
}

/// The share of an impulse response's amplitude that comes before the impulse; 0 where noise explains it.
double earlyShare(const Examination& exam, std::span<const std::size_t> lines,
                  std::span<const PageWeights> weights, std::size_t entry)
{
    const Fit& fit = exam.fit;
    // The errors of neighbouring lines are alike under a window, and in local models.
    constexpr double linesOfModel = 30;
    constexpr double linesOfHann = 2;
    const double alike = exam.rowsAre(Subject::Lines)                      ? linesOfModel
                         : exam.method()->taper == Provenance::Taper::None ? 1
                                                                           : linesOfHann;
    std::array<double, earlyLags> early{};
    std::array<double, earlyLags> earlier{};
    double energy = 0;
    double noise = 0;
    // Over a thousandth of the axis, the last of the lags turns by a tenth of a radian.
    const std::size_t together = weights.size() / 1000 + 1;
    for (std::size_t first = 0; first < weights.size(); first += together) {
        const auto block = weights.subspan(first, std::min(together, weights.size() - first));
        Complex forEarly;
        Complex forEarlier;
        for (const PageWeights& page : block) {
            const std::size_t low = fit.entry(lines[page.above - 1], 0, 0) + entry;
            const std::size_t high = fit.entry(lines[page.above], 0, 0) + entry;
            const Complex value = page.taper * (fit.x[low] + page.way * (fit.x[high] - fit.x[low]));
            energy += std::norm(value) / page.width;
            noise += alike * std::pow(page.taper * fit.standardError[high], 2) / 2;
            forEarly += value * page.toEarly;
            forEarlier += value * page.toEarlier;
        }
        const Complex step = (block.front().step + block.back().step) / 2.0;
        addToLags(forEarly, forEarlier, step, early, earlier);
    }
    // The lowest lines are guessed. A slow system can be far from that guess, which then shifts all lags
    // alike.
    const double shift = std::reduce(early.begin(), early.end()) / earlyLags;
    for (double& sample : early)
        sample -= shift;
    noise += std::norm(static_cast<double>(lines[0]) *
                       (fit.x[fit.entry(lines[0], 0, 0) + entry] - fit.x[fit.entry(lines[1], 0, 0) + entry]));
    const double square = std::inner_product(early.begin(), early.end(), early.begin(), 0.0);
    // A response that rings for longer than a row comes round again from the other end, and is stronger
    // there.
    const double wrapped = std::inner_product(earlier.begin(), earlier.end(), earlier.begin(), 0.0);
    constexpr double leastOverWrapped = 4;
    // Neighbouring lags are alike under the taper, so their sum has the long tail of only a few squares.
    constexpr double leastOverNoise = 6;
    return square > leastOverNoise * earlyLags * noise && square > leastOverWrapped * wrapped
               ? std::sqrt(square / (energy * static_cast<double>(lines.back())))
               : 0;
}

} // namespace

/// With no reference, the impulse response starts before the impulse.
void findFeedback(Examination& exam)
{
    const Batch& batch = exam.batch;
    if (batch.references > 0)
        return;
    std::vector<std::size_t> lines = exam.curve();
    const auto tones = std::ranges::find(exam.findings, FindingKind::InputTone, &Finding::kind);
    std::erase_if(lines, [&](std::size_t page) {
        return page < 2 || (tones != exam.findings.end() &&
                            std::ranges::any_of(tones->evidence.pages, [page](std::size_t tone) {
                                return page <= tone + 3 && tone <= page + 3;
                            }));
    });
    // It takes nearly every line from 0 Hz on, and enough of them to keep the two ranges of lags apart.
    constexpr std::size_t mostGuessed = 4;
    constexpr double leastPresent = 0.8;
    if (lines.size() < 3 * earlyLags || lines.front() > mostGuessed ||
        shareOf(lines.size(), lines.back()) < leastPresent ||
        batch.pageNumbers[lines.back()] != lines.back() + 1)
        return;
    const std::vector<PageWeights> weights = weightsOfPages(batch.axis, lines);
    std::vector<double> shares(std::min<std::size_t>(exam.fit.entry(1, 0, 0), 64));
    parallelFor(shares.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t entry = begin; entry < end; ++entry)
            shares[entry] = earlyShare(exam, lines, weights, entry);
    });
    const auto worst = std::ranges::max_element(shares);
    if (!(*worst > negligibleEffect))
        return;
    const auto entry = static_cast<std::size_t>(worst - shares.begin());
    const std::string& input = batch.inputs[entry % batch.shape.columns].name;
    const std::string& output = batch.outputs[entry / batch.shape.columns].name;
    // The early lags hold only a part of the bias. The rest hides among the lags of the true response.
    constexpr double earlyPartOfBias = 0.3;
    exam.add(
        {FindingKind::Feedback,
         *worst > earlyPartOfBias * plainlyWrong ? Severity::Fault : Severity::Caution,
         "The input seems to follow the output.",
         fmt::format(
             "{:.2g}% of the response of '{}' comes before '{}' moves, as under feedback, or with noise on "
             "the input's sensor. X is biased, and a longer recording does not help. Name the injected test "
             "signal as the reference, and check that input and output are not swapped.",
             100 * *worst, output, input),
         {.channels = {input, output}}});
}

} // namespace pagefit
