#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/findings/examination.h"
#include "compute/findings/page_sample.h"
#include "compute/pages/places.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

/// A row's output over what the fit gives for it, less 1, pooled over the lines.
struct RowGain {
    std::size_t row = 0;
    double gain = 0;
    double score = 0; ///< in its standard errors
};

std::vector<RowGain> rowGains(const PageSample& sample, Eigen::Index output)
{
    const Eigen::Index rows = sample.pages.front().b.rows();
    Eigen::ArrayXd weight = Eigen::ArrayXd::Zero(rows);
    Eigen::ArrayXd shared = Eigen::ArrayXd::Zero(rows);
    Eigen::ArrayXd scatter = Eigen::ArrayXd::Zero(rows);
    for (const SampledPage& page : sample.pages)
        for (Eigen::Index row = 0; row < rows; ++row) {
            const Complex residual = page.residual(row, output);
            const Complex fitted = page.b(row, output) - residual;
            const double precision = page.precision[output];
            weight[row] += precision * std::norm(fitted);
            shared[row] += precision * (fitted.real() * residual.real() + fitted.imag() * residual.imag());
            scatter[row] += precision * std::norm(fitted) * precision * std::norm(residual);
        }
    std::vector<RowGain> gains;
    for (Eigen::Index row = 0; row < rows; ++row)
        if (scatter[row] > 0)
            gains.push_back({static_cast<std::size_t>(row), shared[row] / weight[row],
                             std::abs(shared[row]) / std::sqrt(scatter[row])});
    std::ranges::sort(gains, {}, &RowGain::gain);
    return gains;
}

double medianOfRows(std::span<const RowGain> rows, double RowGain::*member)
{
    std::vector<double> values(rows.size());
    std::ranges::transform(rows, values.begin(), member);
    return medianOf(std::move(values));
}

struct Split {
    std::vector<std::size_t> smaller;
    double ratio = 1; ///< of its gain to the other group's
    double score = 0;
};

Split splitAtWidestGap(std::span<const RowGain> gains, double leastStep)
{
    if (gains.size() < 6)
        return {};
    std::size_t cut = 1;
    for (std::size_t index = 2; index < gains.size(); ++index)
        if (gains[index].gain - gains[index - 1].gain > gains[cut].gain - gains[cut - 1].gain)
            cut = index;
    const auto smaller = 2 * cut < gains.size() ? gains.first(cut) : gains.subspan(cut);
    const auto larger = 2 * cut < gains.size() ? gains.subspan(cut) : gains.first(cut);
    const double own = medianOfRows(smaller, &RowGain::gain);
    const double usual = medianOfRows(larger, &RowGain::gain);
    const double step = std::abs(own - usual);
    // Gains that merely vary leave some gap too, but not one that dwarfs the spread of the larger group.
    const double spread = larger[3 * larger.size() / 4].gain - larger[larger.size() / 4].gain;
    if (!(step > leastStep && gains[cut].gain - gains[cut - 1].gain > 0.3 * step && step > 5 * spread))
        return {};
    Split split{{}, (1 + own) / (1 + usual), medianOfRows(gains, &RowGain::score)};
    for (const RowGain& gain : smaller)
        split.smaller.push_back(gain.row);
    std::ranges::sort(split.smaller);
    return split;
}

} // namespace

/// The experiments fall in two groups of different gain.
void findGroups(Examination& exam)
{
    if (exam.sample().pages.empty())
        return;
    // No two hits land alike.
    const double leastStep = exam.rowsAre(Subject::Hits) ? 0.25 : 0.02;
    const PageSample& sample = exam.sample();
    std::vector<Split> splits(exam.fit.shape.outputs);
    parallelFor(splits.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t output = begin; output < end; ++output)
            splits[output] = splitAtWidestGap(rowGains(sample, static_cast<Eigen::Index>(output)), leastStep);
    });
    Split worst;
    std::size_t worstOutput = 0;
    for (std::size_t output = 0; output < splits.size(); ++output)
        if (splits[output].score > worst.score) {
            worst = std::move(splits[output]);
            worstOutput = output;
        }
    if (!(worst.score > 5))
        return;
    const std::string& name = exam.batch.outputs[worstOutput].name;
    const std::string difference =
        worst.ratio < -0.5 ? "has the other sign, as from a flipped sensor or swapped cables"
        : std::abs(worst.ratio) < 0.1
            ? "is all but missing, as from a loose or swapped cable"
            : fmt::format("responds {:.3g} times as strongly, as from another range or swapped cables",
                          worst.ratio);
    exam.add(
        {FindingKind::Groups,
         Severity::Fault,
         "The experiments fall in two groups.",
         fmt::format("In {}, '{}' {}. X is a blend that is true of neither group. Exclude the smaller one.",
                     describeRows(worst.smaller), name, difference),
         {.rows = worst.smaller, .channels = {name}},
         exam.excluding(worst.smaller)});
}

} // namespace pagefit
