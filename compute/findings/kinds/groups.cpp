#include "compute/base/chance.h"
#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/base/wording.h"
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
    double score = 0;  ///< in its standard errors
    double weight = 0; ///< its share in the fit
};

/// Among few rows, one that holds a change spoils the residual of all. Then the noise is better told by how
/// closely half of the sorted gains agree.
void scoreByAgreement(std::span<RowGain> gains)
{
    const std::size_t half = (gains.size() + 1) / 2;
    if (half < 2 || gains.size() > fewRows)
        return;
    double range = HUGE_VAL;
    for (std::size_t first = 0; first + half <= gains.size(); ++first)
        range = std::min(range, gains[first + half - 1].gain - gains[first].gain);
    // So many values agree this much more closely than their noise once in a hundred times.
    const double noise = range * std::pow(100, shareOf(1, half - 1));
    for (RowGain& row : gains)
        row.score = std::fmax(row.score, std::abs(row.gain) / noise);
}

/// For each row, the sums of `Count` terms over the pages. add(page, row, sums) adds those of one.
template <int Count, class Add>
Eigen::Array<double, Count, Eigen::Dynamic> sumOverPages(const PageSample& sample, Add add)
{
    using Sums = Eigen::Array<double, Count, Eigen::Dynamic>;
    const Eigen::Index rows = sample.pages.front().b.rows();
    // The pieces do not depend on the threads, and so neither do the sums.
    const std::size_t perPiece = std::max<std::size_t>(4096 / rows, 8);
    std::vector<Sums> pieces((sample.pages.size() + perPiece - 1) / perPiece);
    parallelFor(sample.pages.size(), perPiece, [&](std::size_t begin, std::size_t end) {
        for (std::size_t place = begin; place < end; ++place) {
            Sums& sums = pieces[place / perPiece];
            if (place % perPiece == 0)
                sums.setZero(Count, rows);
            for (Eigen::Index row = 0; row < rows; ++row)
                add(sample.pages[place], row, &sums(0, row));
        }
    });
    for (std::size_t piece = 1; piece < pieces.size(); ++piece)
        pieces.front() += pieces[piece];
    return std::move(pieces.front());
}

std::vector<RowGain> rowGains(const PageSample& sample, Eigen::Index output)
{
    const Eigen::Array2Xd moments =
        sumOverPages<2>(sample, [output](const SampledPage& page, Eigen::Index row, double* sums) {
            const Complex residual = page.residual(row, output);
            const Complex fitted = page.b(row, output) - residual;
            const double precision = page.precision[output];
            sums[0] += precision * std::norm(fitted);
            sums[1] += precision * (fitted.real() * residual.real() + fitted.imag() * residual.imag());
        });
    const Eigen::Index rows = moments.cols();
    const Eigen::ArrayXd weight = moments.row(0);
    const Eigen::ArrayXd shared = moments.row(1);
    const Eigen::ArrayXd gain = shared / weight;
    // The noise is what each row's own gain leaves, or a few lines could never tell a change from it.
    const auto scatter = sumOverPages<1>(sample, [&](const SampledPage& page, Eigen::Index row, double* sum) {
        const Complex residual = page.residual(row, output);
        const Complex fitted = page.b(row, output) - residual;
        *sum += std::pow(page.precision[output], 2) * std::norm(fitted) *
                std::norm(residual - gain[row] * fitted);
    });
    const double freedom = 2 - shareOf(1, sample.pages.size());
    // In a closed loop the residual holds the disturbance, which gives all rows a gain alike.
    const double total = weight.sum();
    const double common = shared.sum() / total;
    std::vector<RowGain> gains;
    // A row with under this share of the usual signal has 4.5 times the others' error, and so no gain to
    // tell.
    constexpr double leastWeight = 0.05;
    for (Eigen::Index row = 0; row < rows; ++row)
        if (const double own = shared[row] - common * weight[row];
            weight[row] > leastWeight * (total / static_cast<double>(rows)))
            gains.push_back({static_cast<std::size_t>(row), gain[row] - common,
                             own == 0 ? 0 : std::abs(own) / std::sqrt(scatter[row] / freedom),
                             weight[row] / total});
    std::ranges::sort(gains, {}, &RowGain::gain);
    scoreByAgreement(gains);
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
    double effect = 0; ///< the deviation of the gains about X
};

Split splitAtWidestGap(std::span<const RowGain> gains, double leastStep)
{
    // Three rows to show a spread, and one to stand off from it.
    constexpr std::size_t leastRows = 4;
    if (gains.size() < leastRows)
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
    // Normal gains reach 3.7 quartile ranges from their median once in two million times. This lies beyond.
    constexpr double leastSpreads = 5;
    // Two rows that straddle the change cut the step in three.
    constexpr double leastGap = 0.3;
    if (!(step > leastStep && gains[cut].gain - gains[cut - 1].gain > leastGap * step &&
          step > leastSpreads * spread))
        return {};
    Split split{{}, (1 + own) / (1 + usual), medianOfRows(gains, &RowGain::score)};
    double share = 0;
    for (const RowGain& gain : smaller) {
        split.smaller.push_back(gain.row);
        share += gain.weight;
    }
    split.effect = std::abs(split.ratio - 1) * std::sqrt(share * (1 - share));
    std::ranges::sort(split.smaller);
    return split;
}

/// The deviation of the gains, as far as they are surely off.
double spreadOf(std::span<const RowGain> gains)
{
    double variance = 0;
    std::size_t sure = 0;
    for (const RowGain& row : gains)
        if (row.score > surelyBeyondChance) {
            variance += row.weight * row.gain * row.gain;
            ++sure;
        }
    // Fewer rows that are off are suspects, which the outlier search can name.
    constexpr double leastShare = 0.2;
    return gains.size() >= 3 && shareOf(sure, gains.size()) >= leastShare ? std::sqrt(variance) : 0;
}

/// A slow system answers on a few lines, which a spread sample would miss or drown.
std::vector<std::size_t> strongestPages(const Fit& fit, std::size_t output)
{
    constexpr std::size_t most = 8;
    std::vector<std::pair<double, std::size_t>> ranked;
    for (std::size_t page = 0; page < fit.shape.pages; ++page) {
        double power = 0;
        for (std::size_t input = 0; input < fit.shape.columns; ++input)
            power += std::norm(fit.columnNorm[page * fit.shape.columns + input] *
                               fit.x[fit.entry(page, input, output)]);
        if (fit.excited[page] != 0 && fit.status[page] == PageStatus::Ok)
            ranked.emplace_back(-power, page);
    }
    std::vector<std::size_t> pages(std::min(most, ranked.size()));
    std::ranges::partial_sort(ranked, ranked.begin() + std::ssize(pages));
    std::ranges::transform(std::span(ranked).first(pages.size()), pages.begin(),
                           &std::pair<double, std::size_t>::second);
    std::ranges::sort(pages);
    return pages;
}

} // namespace

/// The gain of an output differs among the experiments: in two groups, or in any other way.
void findGroups(Examination& exam)
{
    const PageSample& sample = exam.sample();
    if (sample.pages.empty())
        return;
    // No two hits land alike: one that misses its point by a fiftieth of a wave is a tenth off either way.
    constexpr double spreadOfHits = 0.25;
    const double leastStep = exam.rowsAre(Subject::Hits) ? spreadOfHits : 2 * negligibleEffect;
    std::vector<Split> splits(exam.fit.shape.outputs);
    std::vector<double> spreads(splits.size());
    parallelFor(splits.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t output = begin; output < end; ++output) {
            const std::vector<RowGain> gains = rowGains(sample, static_cast<Eigen::Index>(output));
            splits[output] = splitAtWidestGap(gains, leastStep);
            spreads[output] = spreadOf(gains);
            // Under a window, leakage makes the gains differ on just those lines.
            if (splits[output].score > surelyBeyondChance || exam.method() == nullptr ||
                exam.method()->taper != Provenance::Taper::None || exam.rowsAre(Subject::Hits))
                continue;
            if (const PageSample few(exam.batch, exam.fit, strongestPages(exam.fit, output), 40'000);
                !few.pages.empty()) {
                const std::vector<RowGain> strong = rowGains(few, static_cast<Eigen::Index>(output));
                splits[output] = splitAtWidestGap(strong, leastStep);
                spreads[output] = std::max(spreads[output], spreadOf(strong));
            }
        }
    });
    for (std::size_t output = 0; output < splits.size(); ++output)
        if (!(splits[output].score > surelyBeyondChance))
            splits[output] = {};
        else
            spreads[output] = 0;
    if (const auto widest = std::ranges::max_element(spreads);
        *widest > leastStep && exam.method() != nullptr) {
        const std::string& name = exam.batch.outputs[widest - spreads.begin()].name;
        exam.add({FindingKind::Drift,
                  Severity::Caution,
                  "The system changed during the measurement.",
                  fmt::format("The gain of '{}' varies by {} among the experiments, and X is their mean. "
                              "Measure again once the "
                              "cause is gone, or use a shorter stretch.",
                              name, asPercent(*widest)),
                  {.channels = {name}}},
                 *widest);
    }
    const auto worstOutput =
        static_cast<std::size_t>(std::ranges::max_element(splits, {}, &Split::effect) - splits.begin());
    const Split& worst = splits[worstOutput];
    if (worst.smaller.empty())
        return;
    const std::string& name = exam.batch.outputs[worstOutput].name;
    const std::string difference =
        worst.ratio < -0.5 ? "has the other sign, as from a flipped sensor or swapped cables"
        : std::abs(worst.ratio) < plainlyWrong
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
         exam.excluding(worst.smaller)},
        worst.effect);
}

} // namespace pagefit
