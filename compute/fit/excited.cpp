#include "compute/fit/excited.h"

#include "compute/base/chance.h"
#include "compute/base/errors.h"
#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/pages/provenance.h"

#include <fmt/core.h>
#include <oneapi/tbb/parallel_sort.h>

#include <array>
#include <atomic>
#include <numbers>
#include <tuple>

namespace pagefit {
namespace {

/// A group under this share of the pages is no floor of noise: it is the notches of a drive, or chance.
constexpr double leastShareOfGroup = 0.02;
/// So that such a group has two pages.
constexpr std::size_t leastPagesForRule = 100;
/// An offset and the first harmonics of hum are fewer.
constexpr std::size_t leastPagesAboveGap = 5;
/// 6 dB, which the sorted levels of one group never skip.
constexpr double gapRatio = 3.9810717055349722;
/// 25 dB. A shaped drive spans 20 dB, and the distortion of a good shaker lies 30 dB down.
constexpr double faintRatio = 316.22776601683796;

/// Neighbouring pages that may share their errors, under a window or a local model of a few inputs.
constexpr std::size_t pagesOfOneFit = 12;

/// `power` is that of the page's inputs, each relative to its own strong pages.
struct PageLevel {
    double power = 0;
    std::size_t page = 0;

    bool operator<(const PageLevel& other) const
    {
        return std::tie(power, page) < std::tie(other.power, other.page);
    }
};

void measureLevels(const Fit& fit, std::vector<PageLevel>& levels)
{
    const std::size_t stride = fit.shape.columns;
    for (std::size_t column = 0; column < stride; ++column) {
        const double* norms = fit.columnNorm.data() + column;
        // The fifth largest is not moved by a DC offset or a few spikes.
        std::array<double, leastPagesAboveGap> largest{};
        for (const PageLevel& level : levels)
            if (norms[level.page * stride] > largest.front()) {
                largest.front() = norms[level.page * stride];
                std::ranges::sort(largest);
            }
        if (largest.front() == 0 || !std::isfinite(largest.front()))
            continue;
        for (PageLevel& level : levels) {
            const double relative = norms[level.page * stride] / largest.front();
            level.power += relative * relative;
        }
    }
}

/// The norms of one input, as long as its power varies by less than a gap.
struct EvenNorms {
    double least = HUGE_VAL;
    double most = 0;

    [[nodiscard]] bool admit(double norm)
    {
        if (norm >= least && norm <= most)
            return true;
        least = std::min(least, norm);
        most = std::max(most, norm);
        // The hundredth is more than rounding could add to a level.
        return norm > 0 && std::pow(most / least, 2) < 0.99 * gapRatio;
    }
};

/// Whether no input's power varies by as much as a gap. Then neither do the levels, which need not be
/// measured.
bool isEvenlyDriven(const Fit& fit)
{
    const std::size_t n = fit.shape.columns;
    const std::size_t perPiece = 8192 / n + 1;
    std::vector<EvenNorms> pieces((fit.shape.pages + perPiece - 1) / perPiece * n);
    std::atomic<bool> even = true;
    parallelFor(pieces.size(), n, [&](std::size_t begin, std::size_t end) {
        for (std::size_t piece = begin; piece < end && even; ++piece) {
            const std::size_t first = piece / n * perPiece;
            const std::size_t last = std::min(first + perPiece, fit.shape.pages);
            EvenNorms norms;
            std::size_t page = first;
            while (page < last && norms.admit(fit.columnNorm[page * n + piece % n]))
                ++page;
            pieces[piece] = norms;
            if (page < last)
                even = false;
        }
    });
    for (std::size_t piece = n; piece < pieces.size() && even; ++piece)
        even = pieces[piece % n].admit(pieces[piece].least) && pieces[piece % n].admit(pieces[piece].most);
    return even;
}

/// The index of the first page of each group but the lowest.
std::vector<std::size_t> cutAtGaps(const std::vector<PageLevel>& sorted)
{
    const std::size_t count = sorted.size();
    const auto step = [&](std::size_t above) {
        return sorted[above].power > 0 ? sorted[above].power / sorted[above - 1].power : 1;
    };
    std::vector<std::size_t> cuts;
    std::size_t endOfGap = 0;
    for (std::size_t below = (count + 49) / 50; below + leastPagesAboveGap <= count; ++below) {
        // Hum and spikes may put a few pages into a gap: a quarter of the least group, and a tenth of those
        // above.
        const std::size_t strays = std::min(count / 200, (count - below) / 11);
        if (sorted[below + strays].power <= gapRatio * sorted[below - 1].power)
            continue;
        // Stretches that overlap are one gap, or its stray pages would form a group.
        if (below > endOfGap)
            cuts.push_back(below);
        endOfGap = below + strays;
        for (std::size_t above = below; above <= endOfGap; ++above)
            if (step(above) > step(cuts.back()))
                cuts.back() = above;
    }
    return cuts;
}

/// Of the output that fits best. A dead one has a relres of 0, which is no sign of signal.
double leastSquaredResidual(const Fit& fit, std::size_t page)
{
    double least = HUGE_VAL;
    for (const double relres : std::span(fit.relres).subspan(page * fit.shape.outputs, fit.shape.outputs))
        if (relres > 0)
            least = std::min(least, relres);
    return std::isfinite(least) ? least * least : 0;
}

/// The share of an output that a fit explains by chance.
double chanceShare(const Fit& fit, std::size_t page)
{
    const auto columns = static_cast<double>(fit.shape.columns);
    return columns / (columns + fit.freedom[page * fit.shape.outputs]);
}

bool fitsLikeChance(const Fit& fit, std::span<const PageLevel> group)
{
    std::vector<double> ratios;
    for (const PageLevel& level : group) {
        const double chance = chanceShare(fit, level.page);
        ratios.push_back(chance < 1 ? leastSquaredResidual(fit, level.page) / (1 - chance) : 1);
    }
    // Then the inputs explain less of the output than they leave.
    return medianOf(std::move(ratios)) > 0.5;
}

/// Sorts the levels.
void dropFaintGroups(const Fit& fit, std::vector<PageLevel>& levels, std::vector<std::uint8_t>& excited)
{
    threadCount() > 1 ? tbb::parallel_sort(levels) : std::sort(levels.begin(), levels.end());
    const double strong = levels[(levels.size() - 1) * 98 / 100].power;
    std::size_t first = 0;
    for (const std::size_t end : cutAtGaps(levels)) {
        const auto group = std::span(levels).subspan(first, end - first);
        if (group[group.size() / 2].power * faintRatio < strong || fitsLikeChance(fit, group))
            for (const PageLevel& level : group)
                excited[level.page] = 0;
        first = end;
    }
}

/// Where the drive fades into its sensor's noise, with no gap. `levels` are in the order of the pages.
void dropFadedPages(const Fit& fit, std::span<const PageLevel> levels, double strong,
                    std::vector<std::uint8_t>& excited)
{
    constexpr std::size_t reach = pagesOfOneFit;
    std::vector<std::size_t> faded;
    for (std::size_t place = 0; place < levels.size(); ++place) {
        if (excited[levels[place].page] == 0 || !(levels[place].power * faintRatio < strong))
            continue;
        const std::size_t first = place - std::min(place, reach);
        const auto stretch = levels.subspan(first, std::min(place + reach + 1, levels.size()) - first);
        const auto byChance = std::ranges::count_if(stretch, [&](const PageLevel& level) {
            const double chance = chanceShare(fit, level.page);
            // Chance explains more than this many times its mean on one page in twenty.
            constexpr double mostOverMean = 3;
            return 1 - leastSquaredResidual(fit, level.page) <
                   std::min(mostOverMean * chance, (1 + chance) / 2);
        });
        if (2 * byChance > std::ssize(stretch))
            faded.push_back(levels[place].page);
    }
    if (shareOf(faded.size(), levels.size()) > leastShareOfGroup)
        for (const std::size_t page : faded)
            excited[page] = 0;
}

/// The unexcited pages show the noise of the drive's sensor. Within 10 dB of it X is a tenth too low, unless
/// a good fit proves the noise to be less there.
void dropNoisyPages(const Fit& fit, std::span<const PageLevel> levels, std::vector<std::uint8_t>& excited)
{
    std::vector<double> powers;
    for (const PageLevel& level : levels)
        if (excited[level.page] == 0)
            powers.push_back(level.power);
    const double noise =
        shareOf(powers.size(), levels.size()) > leastShareOfGroup ? medianOf(std::move(powers)) : 0;
    for (const PageLevel& level : levels)
        if (level.power < drivenOverNoise * noise &&
            2 * leastSquaredResidual(fit, level.page) * level.power > noise)
            excited[level.page] = 0;
    // Among thousands of such fits one is good by chance, but not the fits around it.
    for (std::size_t first = 0, end = 0; end <= levels.size(); ++end) {
        if (end < levels.size() && excited[levels[end].page] != 0)
            continue;
        const auto island = levels.subspan(first, end - first);
        if (island.size() <= pagesOfOneFit && std::ranges::all_of(island, [&](const PageLevel& level) {
                return level.power < drivenOverNoise * noise;
            }))
            for (const PageLevel& level : island)
                excited[level.page] = 0;
        first = end + 1;
    }
}

/// Under a Hann window, a line d lines away keeps 1 / (pi d (d^2 - 1)) of an amplitude. A driven line has ten
/// times the power that reaches it so.
void dropLeakedPages(std::span<const PageLevel> levels, std::vector<std::uint8_t>& excited)
{
    std::vector<double> leaked(levels.size());
    // The power of `width` lines from each on, summed without a difference, which would lose the weak ones.
    std::vector<double> blocks(levels.size());
    std::ranges::transform(levels, blocks.begin(), &PageLevel::power);
    std::vector<double> doubled(levels.size());
    for (std::size_t width = 1; 3 * width < levels.size(); width *= 2) {
        // These blocks lie from `width` + 2 to twice `width` + 1 lines away.
        const double distance = 1.25 * static_cast<double>(width) + 1.75;
        const double share = 0.5 / std::pow(std::numbers::pi * distance * (distance * distance - 1), 2);
        parallelFor(levels.size(), 8192, [&, width, share](std::size_t begin, std::size_t end) {
            for (std::size_t place = begin; place < end; ++place) {
                if (place + width + 2 < levels.size())
                    leaked[place] += share * blocks[place + width + 2];
                if (place >= width + 2)
                    leaked[place] += share * blocks[place - std::min(place, 2 * width + 1)];
                doubled[place] = blocks[place] + (place + width < levels.size() ? blocks[place + width] : 0);
            }
        });
        blocks.swap(doubled);
    }
    for (std::size_t place = 0; place < levels.size(); ++place)
        if (levels[place].power < drivenOverNoise * leaked[place])
            excited[levels[place].page] = 0;
}

/// However few lines a periodic signal drives, its distortion lies 20 dB under the weakest of them.
void dropUnderComb(const Fit& fit, std::vector<std::uint8_t>& excited)
{
    const std::size_t n = fit.shape.columns;
    std::vector<double> strongest(n);
    std::vector<PageLevel> levels;
    // An offset may stand at 0 Hz.
    for (std::size_t page = 1; page < fit.shape.pages; ++page)
        if (fit.rank[page] > 0)
            levels.push_back({0, page});
    for (const PageLevel& level : levels)
        for (std::size_t input = 0; input < n; ++input)
            strongest[input] = std::max(strongest[input], fit.columnNorm[level.page * n + input]);
    for (PageLevel& level : levels)
        for (std::size_t input = 0; input < n; ++input)
            level.power += strongest[input] > 0
                               ? std::pow(fit.columnNorm[level.page * n + input] / strongest[input], 2)
                               : 0;
    constexpr double overDistortion = 100;
    std::sort(levels.rbegin(), levels.rend());
    const auto last = std::ranges::adjacent_find(
        levels, [](PageLevel above, PageLevel below) { return above.power > overDistortion * below.power; });
    for (auto level = last; level != levels.end(); ++level)
        excited[level->page] = level == last ? excited[level->page] : 0;
}

} // namespace

std::vector<std::uint8_t> drivenPages(const Fit& fit, DriveKind kind)
{
    std::vector<std::uint8_t> excited(fit.shape.pages, 1);
    if (kind == DriveKind::Comb)
        dropUnderComb(fit, excited);
    if (isEvenlyDriven(fit))
        return excited;
    std::vector<PageLevel> levels;
    levels.reserve(fit.shape.pages);
    for (std::size_t page = 0; page < fit.shape.pages; ++page) {
        if (fit.rank[page] == 0)
            excited[page] = 0;
        else if (fit.status[page] != PageStatus::NonFinite)
            levels.push_back({0, page});
    }
    const bool broad = kind == DriveKind::Broadband || kind == DriveKind::Tapered;
    if (levels.size() < (broad ? 4 * leastPagesAboveGap : leastPagesForRule))
        return excited;
    measureLevels(fit, levels);
    const auto [weakest, strongest] = std::ranges::minmax(levels, {}, &PageLevel::power);
    if (strongest.power <= gapRatio * weakest.power)
        return excited;

    const std::vector<PageLevel> inOrder = levels;
    // Under a broad drive the lines below a gap may be of both kinds, which only their neighbours tell.
    if (broad)
        std::nth_element(levels.begin(), levels.end() - leastPagesAboveGap, levels.end());
    else
        dropFaintGroups(fit, levels, excited);
    // A narrow drive may hold under 2% of the lines.
    dropFadedPages(fit, inOrder, levels[levels.size() - leastPagesAboveGap].power, excited);
    if (broad)
        dropNoisyPages(fit, inOrder, excited);
    if (kind == DriveKind::Tapered)
        dropLeakedPages(inOrder, excited);
    return excited;
}

void applyBands(const Labels& labels, const FitOptions& options, std::vector<std::uint8_t>& excited)
{
    if (const std::optional<Band> band = options.band) {
        if (std::ranges::none_of(labels.axis, [&](double value) { return band->holds(value); }))
            throw InputError(
                fmt::format("No page lies in the band from {} to {}. The axis runs from {} to {}.", band->low,
                            band->high, std::ranges::min(labels.axis), std::ranges::max(labels.axis)));
        std::ranges::fill(excited, 1);
    }
    for (std::size_t page = 0; page < excited.size() && (options.band || !options.ignored.empty()); ++page)
        if (!options.admits(labels.axis[page]))
            excited[page] = 0;
    if (labels.provenance && labels.provenance->rotation)
        for (const Band line : labels.provenance->rotation->spoilt)
            for (std::size_t page = 0; page < excited.size(); ++page)
                if (line.holds(labels.axis[page]))
                    excited[page] = 0;
}

std::vector<std::uint8_t> excitedPages(const Batch& batch, const Fit& plain)
{
    const Provenance* method = methodOf(batch);
    const Subject rows = method != nullptr ? method->rows : Subject::ReadyPages;
    std::vector<std::uint8_t> excited(plain.shape.pages, 1);
    if (!plain.options.band && rows != Subject::Stretches && rows != Subject::Blocks)
        excited = drivenPages(plain, rows != Subject::Segments                  ? DriveKind::Unknown
                                     : method->taper != Provenance::Taper::None ? DriveKind::Tapered
                                                                                : DriveKind::Comb);
    for (std::size_t page = 0; method != nullptr && !method->driven.empty() && page < excited.size(); ++page)
        excited[page] &= method->driven[batch.pageNumbers[page] - 1];
    applyBands(batch, plain.options, excited);
    return excited;
}

} // namespace pagefit
