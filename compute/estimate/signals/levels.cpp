#include "compute/estimate/signals/levels.h"

#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/estimate/many_samples.h"

namespace pagefit {
namespace {

/// Sets `distinct` and `step`. A spread sample misses what a channel passes through between long holds, so
/// the values after its first changes join it.
void countValues(const SampleArray& samples, std::vector<double> values, Levels& levels)
{
    const std::size_t most = values.size() + 16 * Levels::few;
    if (!levels.isConstant())
        samples.forEachChange([&](std::size_t, double value, double) {
            if (std::isfinite(value))
                values.push_back(value);
            return values.size() < most;
        });
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    levels.distinct = values.size();
    for (std::size_t index = 1; index < values.size(); ++index)
        if (const double gap = values[index] - values[index - 1]; index == 1 || gap < levels.step)
            levels.step = gap;
}

/// `probes` holds three samples for each of the spread places: that there, and the two before it.
Levels levelsOf(const SampleArray& samples, const RangeTally& range, std::span<const std::size_t> spread,
                std::span<const double> probes)
{
    Levels levels{range.low.top, range.high.top, range.nonFinite};
    levels.low.value = -levels.low.value;
    std::vector<double> some;
    std::vector<double> changes;
    for (std::size_t place = 0; place < spread.size(); ++place) {
        const std::span<const double> three = probes.subspan(3 * place, 3);
        if (std::isfinite(three[0]))
            some.push_back(three[0]);
        if (const double bend = three[0] - 2 * three[1] + three[2]; spread[place] >= 2 && std::isfinite(bend))
            changes.push_back(std::abs(bend));
    }
    constexpr double deviationOverMedian = 1.4826;
    levels.jitter = deviationOverMedian * medianOf(std::move(changes)) / std::sqrt(6);
    countValues(samples, some, levels);
    levels.median = medianOf(some);
    for (double& value : some)
        value = std::abs(value - levels.median);
    levels.noise = deviationOverMedian * medianOf(std::move(some));
    return levels;
}

} // namespace

std::vector<Levels> measureLevels(std::span<const SampleArray* const> series,
                                  std::span<const SampleArray* const> wanted)
{
    const std::size_t count = series.empty() ? 0 : series.front()->size();
    const std::vector<std::size_t> spread = spreadIndices(count, 4096);
    std::vector<std::size_t> places(3 * spread.size());
    for (std::size_t index = 0; index < places.size(); ++index)
        places[index] = spread[index / 3] - std::min(index % 3, spread[index / 3]);
    const std::vector<RangeTally> ranges = tallyOf<RangeTally>(series, 0, count);
    const Buffer<double> probes = samplesAt(series, places);
    std::vector<Levels> levels(series.size());
    parallelFor(wanted.size() + series.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t task = begin; task < end; ++task)
            if (const std::size_t index = task - wanted.size(); task < wanted.size())
                std::ignore = wanted[task]->data();
            else
                levels[index] = levelsOf(*series[index], ranges[index], spread,
                                         std::span(probes).subspan(index * places.size(), places.size()));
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
