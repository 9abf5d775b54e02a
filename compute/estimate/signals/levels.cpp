#include "compute/estimate/signals/levels.h"

#include "compute/base/order_statistics.h"
#include "compute/base/side_by_side.h"
#include "compute/estimate/many_samples.h"

namespace pagefit {
namespace {

/// Sets `distinct` and `step`. A spread sample misses what a channel passes through between long holds, so
/// the values after its first changes join the sorted ones.
void countValues(const SampleArray& samples, std::vector<double> values, Levels& levels)
{
    const std::size_t sorted = values.size();
    if (!levels.isConstant())
        samples.forEachChange([&](std::size_t, double value, double) {
            if (std::isfinite(value))
                values.push_back(value);
            return values.size() < sorted + 16 * Levels::few;
        });
    const auto joined = values.begin() + static_cast<std::ptrdiff_t>(sorted);
    std::sort(joined, values.end());
    std::inplace_merge(values.begin(), joined, values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
    levels.distinct = values.size();
    for (std::size_t index = 1; index < values.size(); ++index)
        if (const double gap = values[index] - values[index - 1]; index == 1 || gap < levels.step)
            levels.step = gap;
}

/// A probe is a sample of the spread, and the two before it. At the start of a series it is the first three.
constexpr std::size_t probeLength = 3;

std::vector<double> finiteSamples(std::span<const std::size_t> spread, std::span<const double> probes)
{
    std::vector<double> some;
    some.reserve(spread.size());
    for (std::size_t place = 0; place < spread.size(); ++place)
        if (const double value = probes[probeLength * place + std::min(spread[place], probeLength - 1)];
            std::isfinite(value))
            some.push_back(value);
    return some;
}

void measureSpread(std::span<const std::size_t> spread, std::span<const double> probes, Levels& levels)
{
    std::vector<double> changes;
    for (std::size_t place = 0; place < spread.size(); ++place) {
        const std::span<const double> three = probes.subspan(probeLength * place, probeLength);
        if (const double bend = three[2] - 2 * three[1] + three[0]; spread[place] >= 2 && std::isfinite(bend))
            changes.push_back(std::abs(bend));
    }
    constexpr double deviationOverMedian = 1.4826;
    levels.jitter = deviationOverMedian * medianOf(std::move(changes)) / std::sqrt(6);
    std::vector<double> some = finiteSamples(spread, probes);
    levels.median = medianOf(some);
    for (double& value : some)
        value = std::abs(value - levels.median);
    levels.noise = deviationOverMedian * medianOf(std::move(some));
}

} // namespace

std::vector<Levels> measureLevels(std::span<const SampleArray* const> series,
                                  const std::function<void()>& meanwhile)
{
    const std::size_t count = series.empty() ? 0 : series.front()->size();
    const std::vector<std::size_t> spread = spreadIndices(count, 4096);
    std::vector<std::size_t> starts(spread.size());
    std::ranges::transform(spread, starts.begin(),
                           [](std::size_t place) { return place - std::min(place, probeLength - 1); });
    const Buffer<double> probes = samplesAt(series, starts, probeLength);
    std::vector<Levels> levels(series.size());
    std::vector<RangeTally> ranges;
    std::vector<std::vector<double>> sorted(series.size());
    const auto readProbes = [&](std::size_t begin, std::size_t end) {
        for (std::size_t task = begin; task < end; ++task) {
            const std::size_t index = task % series.size();
            const auto own = std::span(probes).subspan(index * probeLength * spread.size());
            if (task < series.size())
                std::ranges::sort(sorted[index] = finiteSamples(spread, own));
            else
                measureSpread(spread, own, levels[index]);
        }
    };
    sideBySide(
        [&] {
            ranges = tallyOf<RangeTally>(series, 0, count);
            if (meanwhile)
                meanwhile();
        },
        [&] { parallelFor(2 * series.size(), 1, readProbes); });
    parallelFor(series.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
            Levels& own = levels[index];
            own.low = ranges[index].low.top;
            own.low.value = -own.low.value;
            own.high = ranges[index].high.top;
            own.nonFinite = ranges[index].nonFinite;
            countValues(*series[index], std::move(sorted[index]), own);
        }
    });
    return levels;
}

Excerpt activePart(const Recording& recording, std::span<const Drive> drives, std::size_t run)
{
    const auto isOn = [&](std::size_t sample) {
        return std::ranges::any_of(drives, [&](const Drive& drive) {
            const double value = drive[run * recording.samples + sample];
            return std::abs(value - drive[run * recording.samples]) > amplitudeOfOn;
        });
    };
    std::size_t first = 0;
    std::size_t end = recording.wholeRun(run).samples;
    while (first < end && !isOn(first))
        ++first;
    while (end > first && !isOn(end - 1))
        --end;
    // A run that is driven weakly counts as on throughout.
    return first == end ? recording.wholeRun(run) : Excerpt{run, first, end - first};
}

} // namespace pagefit
