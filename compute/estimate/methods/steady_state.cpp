#include "compute/estimate/methods/steady_state.h"

#include "compute/base/order_statistics.h"
#include "compute/base/wording.h"
#include "compute/estimate/faults/gaps.h"

#include <fmt/core.h>

#include <numeric>

namespace pagefit {
namespace {

std::span<const Excerpt> periodsOfRun(std::span<const Excerpt> periods, std::size_t run)
{
    return {std::ranges::lower_bound(periods, run, {}, &Excerpt::run),
            std::ranges::upper_bound(periods, run, {}, &Excerpt::run)};
}

/// How many of a run's periods differ from the next by more than the later ones do. It leaves half of them.
std::size_t startingPeriods(const Recording& recording, const TimeSeries& output,
                            std::span<const Excerpt> periods)
{
    if (periods.size() < 2)
        return 0;
    const std::size_t length = periods.front().samples;
    std::vector<double> change(length);
    const auto changeAfter = [&](std::size_t period) {
        std::ranges::transform(recording.samplesOf(output, periods[period]),
                               recording.samplesOf(output, periods[period + 1]), change.begin(),
                               std::minus());
        return std::span<const double>(change);
    };
    std::vector<double> later;
    for (std::size_t period = periods.size() / 2; period + 1 < periods.size(); ++period)
        later.push_back(varianceOf(changeAfter(period)));
    // Of two periods, only the ends can be compared as settled.
    const double settled =
        later.empty() ? varianceOf(changeAfter(0).subspan(length / 2)) : medianOf(std::move(later));
    // A row with over twice the noise of the others makes their mean worse. It differs from the next by 1.5
    // times as much as they do, and chance takes that to 2.
    constexpr double mostOverSettled = 2;
    // A millionth of the signal lies under the last bit of any converter.
    constexpr double leastPower = 1e-12;
    const double limit = std::max(mostOverSettled * settled,
                                  leastPower * varianceOf(recording.samplesOf(output, periods.back())));
    std::size_t count = 0;
    while (count < periods.size() / 2 && varianceOf(changeAfter(count)) > limit)
        ++count;
    return count;
}

} // namespace

bool keepSoundPeriods(const Study& study, std::vector<Excerpt>& periods, std::vector<Finding>& findings)
{
    const Recording& recording = study.recording;
    const std::vector<Excerpt> gaps = findGaps(study);
    const auto isBroken = [&](Excerpt period) { return touchesAny(period, gaps); };
    if (!gaps.empty() && !std::ranges::all_of(periods, isBroken) && std::erase_if(periods, isBroken) > 0)
        findings.push_back(gapsLeftOut(recording, gaps));

    std::vector<Excerpt> steady;
    Evidence evidence;
    bool settled = true;
    for (std::size_t run = 0; run < recording.runs; ++run) {
        const std::span<const Excerpt> own = periodsOfRun(periods, run);
        std::size_t count = 0;
        for (const TimeSeries& output : recording.outputs)
            count = std::max(count, startingPeriods(recording, output, own));
        settled = settled && (count == 0 || count < own.size() / 2);
        if (count > 0)
            evidence.stretches.push_back(
                recording.stretchOf({run, own.front().start, own[count - 1].end() - own.front().start}));
        steady.insert(steady.end(), own.begin() + static_cast<std::ptrdiff_t>(count), own.end());
    }
    if (steady.size() == periods.size())
        return true;
    findings.push_back({FindingKind::StartUp, Severity::Note, "The start-up is left out.",
                        fmt::format("The response had not settled in the first {}{}.",
                                    counted(periods.size() - steady.size(), "period"),
                                    recording.runs > 1 ? " of the runs together" : ""),
                        std::move(evidence), Remedy{"Keep all periods", {{"method", "periods"}}}});
    periods = std::move(steady);
    return settled;
}

std::vector<double> driftOfChannels(const Recording& recording, std::span<const Excerpt> periods)
{
    std::vector<double> slopes;
    for (const TimeSeries* series : recording.channels())
        for (std::size_t run = 0; run < recording.runs; ++run) {
            std::vector<double> rises;
            double before = 0;
            const std::span<const Excerpt> own = periodsOfRun(periods, run);
            for (std::size_t period = 0; period < own.size(); ++period) {
                const std::span<const double> samples = recording.samplesOf(*series, own[period]);
                const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) /
                                    static_cast<double>(samples.size());
                if (period > 0 && std::isfinite(mean - before))
                    rises.push_back((mean - before) /
                                    static_cast<double>(own[period].start - own[period - 1].start));
                before = mean;
            }
            // The median is not moved by one jump of the offset.
            slopes.push_back(rises.empty() ? 0 : medianOf(std::move(rises)));
        }
    return slopes;
}

} // namespace pagefit
