#include "compute/base/chance.h"
#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/findings/examination.h"
#include "compute/findings/page_sample.h"
#include "compute/pages/page_block.h"
#include "compute/pages/places.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

/// A window's main lobe ends two lines from a tone, so its flanks begin here.
constexpr std::size_t nearFlank = 3;
/// As far again, for the bend of the flanks.
constexpr std::size_t farFlank = 2 * nearFlank;
/// Their median is not moved by a second tone.
constexpr std::size_t linesOfFlank = 5;
constexpr std::size_t endOfFlank = nearFlank + linesOfFlank - 1;

/// The factor by which an input's power on one line may exceed its neighbours' by chance.
double chancePeak(const PageSample& sample, Eigen::Index input)
{
    std::vector<double> rows;
    for (const std::size_t index : spreadIndices(sample.pages.size(), 64)) {
        const Eigen::VectorXd power = sample.pages[index].a.col(input).cwiseAbs2();
        rows.push_back(
            std::min(static_cast<double>(power.size()), 2 * power.sum() * power.sum() / power.squaredNorm()));
    }
    // The mean power of r rows has a deviation of 1 / sqrt(r), and a long upper tail. A drive's own shape
    // adds up to half over a few lines.
    constexpr double byShape = 1.5;
    return byShape + (neverByChance + 1) / std::sqrt(medianOf(std::move(rows)));
}

bool standsOut(const Fit& fit, std::span<const std::size_t> curve, std::size_t place, std::size_t input,
               double factor)
{
    const auto normAt = [&](std::size_t at) { return fit.columnNorm[curve[at] * fit.shape.columns + input]; };
    const double limit = normAt(place) / factor;
    const auto mostOfFiveAreBelow = [&](std::size_t first) {
        int others = 0;
        for (std::size_t at = first; at < first + linesOfFlank && others < 3; ++at)
            others += normAt(at) < limit ? 0 : 1;
        return others < 3;
    };
    return mostOfFiveAreBelow(place + nearFlank) &&
           (place < endOfFlank ? place < 2 : mostOfFiveAreBelow(place - endOfFlank));
}

/// A spike lies in one row, and a tone in many.
bool liesInManyRows(const Batch& batch, std::size_t page, std::size_t input)
{
    double strongest = 0;
    double all = 0;
    withBlock(batch, {page, 1}, [&](const PageBlock& block) {
        for (std::size_t row = 0; row < batch.shape.rows; ++row) {
            strongest = std::max(strongest, std::norm(block.input(0, row, input)));
            all += std::norm(block.input(0, row, input));
        }
    });
    return 2 * strongest < all;
}

/// By more than noise explains, or the bend of a resonance.
bool leavesItsNeighbours(const Fit& fit, std::span<const std::size_t> curve, std::size_t place)
{
    for (std::size_t entry = 0; entry < fit.entry(1, 0, 0); ++entry) {
        const auto index = [&](std::size_t at) { return fit.entry(curve[at], 0, 0) + entry; };
        const auto x = [&](std::size_t at) { return fit.x[index(at)]; };
        const bool atEdge = place < farFlank;
        const std::size_t low = atEdge ? place + nearFlank : place - nearFlank;
        const std::size_t far = atEdge ? place + farFlank : place - farFlank;
        const double flanks =
            std::hypot(fit.standardError[index(low)], fit.standardError[index(place + nearFlank)]);
        const double bend =
            std::abs(x(low) + x(place + nearFlank) - x(far) - x(place + farFlank)) / 2 +
            std::abs(x(place + nearFlank) - x(low) - (x(place + farFlank) - x(far)) / 2.0) / 2;
        const double off = std::abs(x(place) - (x(low) + x(place + nearFlank)) / 2.0);
        // A resonance that the lines resolve leaves its chord by under this many times the bend of its
        // flanks.
        constexpr double mostBends = 5;
        if (off > beyondChance * std::hypot(fit.standardError[index(place)], flanks / 2) &&
            off > mostBends * (bend - 2 * flanks) && off > 2 * negligibleEffect * std::abs(x(low)))
            return true;
    }
    return false;
}

} // namespace

/// A narrow peak in an input, on which X leaves the line between its neighbours.
void findInputTones(Examination& exam)
{
    const Fit& fit = exam.fit;
    const Batch& batch = exam.batch;
    const std::span<const std::size_t> curve = exam.curve();
    if (batch.references > 0 || curve.empty() || exam.sample().pages.empty())
        return;
    std::set<std::size_t> places;
    std::set<std::string> names;
    for (std::size_t input = 0; input < fit.shape.columns; ++input) {
        const double factor = std::sqrt(chancePeak(exam.sample(), static_cast<Eigen::Index>(input)));
        std::vector<std::uint8_t> peaks(curve.size() - endOfFlank);
        parallelFor(peaks.size(), 4096, [&](std::size_t begin, std::size_t end) {
            for (std::size_t place = begin; place < end; ++place)
                peaks[place] = standsOut(fit, curve, place, input, factor) ? 1 : 0;
        });
        for (std::size_t place = 0; place < peaks.size(); ++place)
            if (peaks[place] != 0 && (place >= endOfFlank || batch.axis[curve[0]] == 0) &&
                leavesItsNeighbours(fit, curve, place) && liesInManyRows(batch, curve[place], input)) {
                places.insert(place);
                names.insert(batch.inputs[input].name);
            }
    }
    if (places.empty())
        return;
    Evidence evidence{.channels = {names.begin(), names.end()}};
    std::string ignored;
    for (const Band band : fit.options.ignored)
        ignored += fmt::format("{}:{},", band.low, band.high);
    for (const std::size_t place : places) {
        if (places.contains(place - 1))
            continue;
        std::size_t last = place;
        while (places.contains(last + 1))
            ++last;
        evidence.pages.push_back(curve[(place + last) / 2]);
        const double margin = (batch.axis[curve[last + 2]] - batch.axis[curve[last + 1]]) * 2.5;
        ignored +=
            fmt::format("{:.8g}:{:.8g},", std::max(batch.axis[curve[place]] - margin, batch.axis.front()),
                        batch.axis[curve[last]] + margin);
    }
    ignored.pop_back();
    const std::string message = fmt::format(
        "'{}' holds a tone {}, as from mains hum, unbalance or a drifting sensor. There X is the ratio of "
        "the "
        "disturbance, and not the response. Grey those lines, or record the test signal as a reference.",
        evidence.channels.front(), describePages(batch, evidence.pages));
    exam.add({FindingKind::InputTone, Severity::Caution, "A tone disturbs the input.", message,
              std::move(evidence), Remedy{"Grey those lines", {{"ignore", ignored}}}});
}

} // namespace pagefit
