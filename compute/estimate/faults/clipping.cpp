#include "compute/base/order_statistics.h"
#include "compute/base/wording.h"
#include "compute/estimate/method.h"
#include "compute/pages/places.h"

#include <fmt/core.h>

#include <utility>

namespace pagefit {
namespace {

/// What a channel does at one end of its range.
struct Stay {
    double energy = 0; ///< its share there, about the mean. X changes by about as much.
    double entry = 0;  ///< the usual change by which it gets there
    double depth = 0;  ///< how far beyond it a parabola of that slope would go, in the mean
    double pace = 0;   ///< its mean change, where it changes at all
};

Stay stayAt(const Recording& recording, const TimeSeries& series, double limit)
{
    double count = 0;
    double there = 0;
    double lengthsSquared = 0;
    double sum = 0;
    double squares = 0;
    double travel = 0;
    double moves = 0;
    std::vector<double> entries;
    for (std::size_t run = 0; run < recording.runs; ++run) {
        double before = NAN;
        double length = 0;
        for (const double sample : recording.samplesOf(series, recording.wholeRun(run))) {
            const double off = sample - limit;
            const double change = std::abs(off - std::exchange(before, off));
            if (!std::isfinite(off))
                continue;
            ++count;
            sum += off;
            squares += off * off;
            length = off == 0 ? length + 1 : 0;
            there += off == 0 ? 1 : 0;
            lengthsSquared += off == 0 ? 2 * length - 1 : 0;
            travel += change > 0 ? change : 0;
            moves += change > 0 ? 1 : 0;
            if (off == 0 && change > 0)
                entries.push_back(change);
        }
    }
    const double mean = sum / count;
    const double energy = squares - sum * mean;
    const double entry = entries.empty() ? 0 : medianOf(std::move(entries));
    // A channel that is nearly always at its limit has its mean there too. The last step is half of the
    // slope.
    return {std::max(there * mean * mean / energy, there / count), entry, entry * lengthsSquared / there / 3,
            travel / moves};
}

/// Noise of a converter's step leaves under a third of the samples as they were.
bool repeatsExactly(std::span<const double> samples, std::size_t period)
{
    std::size_t same = 0;
    for (std::size_t index = period; index < samples.size(); ++index)
        same += samples[index] == samples[index - period] ? 1 : 0;
    return 3 * same > samples.size() - period;
}

/// The share by which the channel's stay at this end moves X, if it is clipped there.
double effectOfClipping(Study& study, std::size_t channel, const Extreme& end)
{
    // Plain pulses of either sign, and their rest.
    constexpr std::size_t valuesOfPulses = 3;
    const Levels& levels = study.levels[channel];
    const bool isInput = channel < study.recording.inputs.size();
    // The top step of a converter holds up to 2.4 times as much of a sine as the next. This is twice that.
    constexpr std::size_t leastOverNext = 5;
    // A few samples are all there is of a hit, and two may be equal by chance.
    constexpr std::size_t leastAtLimit = 3;
    // A generator meets its amplitude often, but never stays there.
    if (end.count < leastAtLimit ||
        end.count < (levels.isSpiky() ? leastAtLimit : leastOverNext) * end.nextCount ||
        (isInput && end.adjacent == 0))
        return 0;
    // A binary or stepped drive has a few levels, and a rectified signal or a hammer rests at 0.
    if ((levels.hasFewValues() && !(levels.isSpiky() && levels.distinct > valuesOfPulses)) ||
        end.value == 0 || (isInput && end.value == levels.median))
        return 0;
    // A drive that holds each of its levels holds its highest too, but does not come back to it.
    if (isInput && levels.jitter <= levels.step && !levels.isSpiky() && end.count - end.adjacent == 1)
        return 0;
    const TimeSeries& series = *study.recording.channels()[channel];
    // With no noise, each period brings the same peak.
    if (const std::optional<Periods>& periods = study.periods();
        periods && end.count < leastAtLimit * periods->whole.size() &&
        repeatsExactly(series.samples, periods->length))
        return 0;
    const Stay stay = stayAt(study.recording, series, end.value);
    // A drive that an amplifier has rounded off slows down before each level. Even a sine that is clipped by
    // only 1% comes in faster than this.
    constexpr double leastOfPace = 0.1;
    if (isInput && stay.entry < leastOfPace * stay.pace)
        return 0;
    // Under a drive that keeps its level, the channel may simply have settled. It then creeps in by one step
    // of the converter.
    const auto keepsLevels = [&] {
        return !findHolds(study.recording, study.drives, study.recording.wholeRun(0)).empty();
    };
    // A fast channel skips a few steps even so, and a simulated one creeps in by its rounding errors.
    constexpr double mostSteps = 4;
    constexpr double rounding = 1e-9;
    // The top of a smooth peak lies within the last few steps.
    if (stay.depth < mostSteps * levels.step)
        return 0;
    const bool crept = stay.entry < std::max(mostSteps * levels.step, rounding * levels.peak());
    return (crept || (isInput && study.hits().empty())) && keepsLevels() ? 0 : stay.energy;
}

/// Samples at the limits, with those that lie close together joined.
std::vector<Stretch> clippedStretches(const Recording& recording, const TimeSeries& series,
                                      std::span<const double> limits)
{
    std::vector<Excerpt> parts;
    // A plot shows no more stretches than these apart.
    constexpr std::size_t mostStretches = 200;
    const std::size_t near = recording.samples / mostStretches + 1;
    for (std::size_t index = 0; index < series.samples.size(); ++index) {
        if (std::ranges::find(limits, series.samples[index]) == limits.end())
            continue;
        const Excerpt here{index / recording.samples, index % recording.samples, 1};
        if (parts.empty() || parts.back().run != here.run ||
            here.start > parts.back().start + parts.back().samples + near)
            parts.push_back(here);
        parts.back().samples = here.start + 1 - parts.back().start;
    }
    std::vector<Stretch> stretches(parts.size());
    std::ranges::transform(parts, stretches.begin(),
                           [&](const Excerpt& part) { return recording.stretchOf(part); });
    return stretches;
}

std::vector<std::size_t> rowsTouching(const Batch& batch, std::span<const Stretch> stretches)
{
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < batch.rowOrigins.size(); ++row)
        if (std::ranges::any_of(stretches, [origin = batch.rowOrigins[row]](const Stretch& stretch) {
                return stretch.run == origin.run && stretch.startSeconds < origin.endSeconds &&
                       origin.startSeconds < stretch.endSeconds;
            }))
            rows.push_back(row);
    return rows;
}

} // namespace

/// The extreme value of an input or output is far more common than the value next to it.
void findClipping(Study& study, Estimate& made)
{
    const Recording& recording = study.recording;
    const std::vector<const TimeSeries*> channels = recording.channels();
    for (std::size_t index = 0; index < recording.inputs.size() + recording.outputs.size(); ++index) {
        const TimeSeries& series = *channels[index];
        std::vector<double> limits;
        std::size_t count = 0;
        double effect = 0;
        for (const Extreme& end : {study.levels[index].low, study.levels[index].high})
            if (const double own = effectOfClipping(study, index, end); own > 0) {
                limits.push_back(end.value);
                count += end.count;
                effect += own;
            }
        if (effect < negligibleEffect)
            continue;
        Evidence evidence{.channels = {series.channel.name},
                          .stretches = clippedStretches(recording, series, limits)};
        evidence.rows = rowsTouching(made.batch, evidence.stretches);
        // Leaving out a few rows mends it. Otherwise only a new measurement does.
        if (2 * evidence.rows.size() > made.batch.shape.rows)
            evidence.rows.clear();
        const std::string message = fmt::format(
            "It stays at {}{}{} in {} ({}), {} {}. That distorts X and changes its level. Measure again with "
            "a wider "
            "range or a weaker drive{}.",
            firstFew(limits.size(), [&](std::size_t end) { return fmt::format("{:.4g}", limits[end]); }),
            series.channel.unit.empty() ? "" : " ", series.channel.unit, counted(count, "sample"),
            asPercent(shareOf(count, series.samples.size())),
            evidence.stretches.size() == 1 ? "in" : "first in", describeStretch(evidence.stretches.front()),
            evidence.rows.empty() ? "" : ", or leave out " + describeRows(evidence.rows));
        made.batch.findings.push_back({FindingKind::Clipping, Severity::Fault,
                                       fmt::format("'{}' is clipped.", series.channel.name), message,
                                       std::move(evidence)});
        made.batch.findings.back().effect = effect;
    }
}

} // namespace pagefit
