#include "io/import/recording/skew.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pagefit {
namespace {

/// In samples. It turns the phase by under two degrees, even at half the rate, and printed times are often
/// no better.
constexpr double harmlessSkew = 0.01;

double rateOfRun(const SampleClock& clock, std::size_t run)
{
    return clock.rates.empty() ? clock.rate : clock.rates[run];
}

/// In samples, after the first channel that has a start. One that has none goes with that channel.
std::vector<double> skewsOfRun(const SampleClock& clock, std::size_t run)
{
    std::optional<double> first;
    std::vector<double> skews;
    for (const auto& starts : clock.starts) {
        if (!first)
            first = starts[run];
        const double skew = starts[run] ? (*starts[run] - *first) * rateOfRun(clock, run) : 0;
        skews.push_back(std::abs(skew - std::round(skew)) > harmlessSkew ? skew : std::round(skew));
    }
    return skews;
}

std::string skewText(std::span<const RecordedChannel> channels, std::span<const double> skews, double rate)
{
    const auto furthest = std::ranges::max_element(skews, {}, [](double skew) { return std::abs(skew); });
    return fmt::format("Channel {} starts {:.6g} s {} {}.", channels[furthest - skews.begin()].where(),
                       std::abs(*furthest) / rate, *furthest > 0 ? "after" : "before", channels[0].where());
}

} // namespace

std::vector<std::vector<double>> alignStarts(std::span<RecordedChannel> channels, SampleClock& clock,
                                             std::vector<std::string>& notes)
{
    std::vector<std::vector<double>> rest(channels.size());
    std::string note;
    std::string doubt;
    for (std::size_t run = 0; run < channels.front().runs.size(); ++run) {
        const std::vector<double> skews = skewsOfRun(clock, run);
        const auto [earliest, latest] = std::ranges::minmax(skews);
        const std::size_t samples = channels.front().runs[run].samples;
        if (!(2 * (latest - earliest) < static_cast<double>(samples))) {
            doubt = skewText(channels, skews, rateOfRun(clock, run)) +
                    " They share under half of their time, so their clocks are taken to differ, and their "
                    "samples are paired as they come. That is right only if they were started together.";
            continue;
        }
        if (latest > earliest && note.empty())
            note = skewText(channels, skews, rateOfRun(clock, run)) + " The difference is corrected.";
        for (std::size_t index = 0; index < channels.size(); ++index) {
            RecordedChannel::Run& cut = channels[index].runs[run];
            const double whole = std::trunc(skews[index]);
            cut.first += cut.stride * static_cast<std::size_t>(std::trunc(latest) - whole);
            cut.samples -= static_cast<std::size_t>(std::trunc(latest) - std::trunc(earliest));
            if (skews[index] != whole) {
                rest[index].resize(channels[index].runs.size());
                rest[index][run] = skews[index] - whole;
            }
        }
        if (run == 0)
            clock.startSeconds += std::trunc(latest) / clock.rate;
    }
    if (!note.empty())
        notes.push_back(note);
    if (!doubt.empty())
        clock.findings.push_back(
            {FindingKind::DoubtfulRate, Severity::Caution, "The channels' times disagree.", doubt});
    return rest;
}

} // namespace pagefit
