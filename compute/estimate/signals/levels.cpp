#include "compute/estimate/signals/levels.h"

#include "compute/base/order_statistics.h"

namespace pagefit {
namespace {

/// Follows the two greatest values of a series.
struct TopTwo {
    Extreme top{-HUGE_VAL};
    double next = -HUGE_VAL;

    void add(double value, double previous)
    {
        if (value > top.value) {
            next = top.value;
            top = {value, 1, 0, top.count};
        } else if (value == top.value) {
            ++top.count;
            top.adjacent += previous == value ? 1 : 0;
        } else if (value >= next) {
            top.nextCount = value == next ? top.nextCount + 1 : 1;
            next = value;
        }
    }
};

/// Sets `distinct` and `step`. A spread sample misses what a channel passes through between long holds, so
/// the values after its first changes join it.
void countValues(std::span<const double> samples, std::vector<double> values, Levels& levels)
{
    const std::size_t most = values.size() + 16 * Levels::few;
    for (std::size_t index = 1; index < samples.size() && values.size() < most; ++index)
        if (samples[index] != samples[index - 1] && std::isfinite(samples[index]))
            values.push_back(samples[index]);
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    levels.distinct = values.size();
    for (std::size_t index = 1; index < values.size(); ++index)
        if (const double gap = values[index] - values[index - 1]; index == 1 || gap < levels.step)
            levels.step = gap;
}

} // namespace

Levels measureLevels(std::span<const double> samples)
{
    Levels levels;
    TopTwo high;
    TopTwo low;
    for (std::size_t index = 0; index < samples.size(); ++index) {
        const double value = samples[index];
        if (value < high.next && -value < low.next) [[likely]]
            continue;
        if (!std::isfinite(value)) {
            ++levels.nonFinite;
            continue;
        }
        const double previous = index > 0 ? samples[index - 1] : NAN;
        high.add(value, previous);
        low.add(-value, -previous);
    }
    levels.high = high.top;
    levels.low = low.top;
    levels.low.value = -levels.low.value;

    std::vector<double> some;
    std::vector<double> changes;
    for (const std::size_t index : spreadIndices(samples.size(), 4096)) {
        if (std::isfinite(samples[index]))
            some.push_back(samples[index]);
        if (const double bend =
                index < 2 ? NAN : samples[index] - 2 * samples[index - 1] + samples[index - 2];
            std::isfinite(bend))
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
