#include "compute/estimate/skew.h"

#include "compute/estimate/real_fft.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pagefit {
namespace {

/// The step from the last sample round to the first, or 0 where it is no greater than steps within.
double jumpAtSeam(std::span<const double> samples)
{
    const std::size_t count = samples.size();
    const auto jumpAfter = [&](std::size_t at) {
        const auto value = [&](std::size_t offset) { return samples[(at + count - 1 + offset) % count]; };
        return value(2) - value(1) - (value(1) - value(0) + value(3) - value(2)) / 2;
    };
    double energy = 0;
    for (std::size_t at = 1; at + 2 < count; ++at)
        energy += jumpAfter(at) * jumpAfter(at);
    constexpr double standardDeviations = 4;
    const double jump = jumpAfter(count - 1);
    return std::abs(jump) > standardDeviations * std::sqrt(energy / static_cast<double>(count)) ? jump : 0;
}

/// A transform takes the samples for one period, so a drift or a step is taken out as a ramp, and put back.
void delaySamples(std::span<double> samples, double delay)
{
    const std::size_t count = samples.size();
    const auto length = static_cast<double>(count);
    const double slope = -jumpAtSeam(samples) / length;
    const auto level = makeFftArray<double>(count);
    const auto lines = makeFftArray<Complex>(count / 2 + 1);
    for (std::size_t at = 0; at < count; ++at)
        level[at] = samples[at] - slope * static_cast<double>(at);
    RealFft(count).run(level.get(), lines.get());
    for (std::size_t line = 0; line <= count / 2; ++line)
        lines[line] *=
            std::polar(1 / length, -2 * std::numbers::pi * static_cast<double>(line) * delay / length);
    RealFft(count, RealFft::Backward).run(lines.get(), level.get());
    for (std::size_t at = 0; at < count; ++at)
        samples[at] = level[at] + slope * (static_cast<double>(at) - delay);
}

/// A missing sample spoils no others, and a constant stays exactly that.
void delayRun(std::span<double> run, double delay)
{
    const auto isFinite = [](double sample) { return std::isfinite(sample); };
    for (auto begin = run.begin(); (begin = std::find_if(begin, run.end(), isFinite)) != run.end();) {
        const auto end = std::find_if_not(begin, run.end(), isFinite);
        if (std::adjacent_find(begin, end, std::not_equal_to()) != end)
            delaySamples({begin, end}, delay);
        begin = end;
    }
}

} // namespace

std::shared_ptr<const Recording> withoutSkew(std::shared_ptr<const Recording> recording)
{
    if (std::ranges::all_of(recording->channels(),
                            [](const TimeSeries* series) { return series->skews.empty(); }))
        return recording;
    auto mended = std::make_shared<Recording>(*recording);
    for (auto* role : {&mended->inputs, &mended->outputs, &mended->references})
        for (TimeSeries& series : *role) {
            for (std::size_t run = 0; run < series.skews.size(); ++run)
                if (series.skews[run] != 0)
                    delayRun(std::span(series.samples).subspan(run * mended->samples, mended->samples),
                             series.skews[run]);
            series.skews.clear();
        }
    return mended;
}

} // namespace pagefit
