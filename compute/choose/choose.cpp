#include "compute/choose/choose.h"

#include "compute/base/parallel.h"
#include "compute/choose/automatic.h"
#include "compute/estimate/estimate.h"
#include "compute/estimate/segmentation.h"
#include "compute/estimate/skew.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pagefit {
namespace {

Recording partOf(const Recording& recording, Band seconds)
{
    const auto sampleAt = [&](double time) {
        const double sample = std::round((time - recording.startSeconds) * recording.rate);
        return static_cast<std::size_t>(std::clamp(sample, 0.0, static_cast<double>(recording.samples)));
    };
    const std::size_t first = sampleAt(seconds.low);
    Recording part{recording.rate, std::max(sampleAt(seconds.high), first) - first, recording.runs,
                   recording.secondsAt(first)};
    if (part.samples < shortestSegment)
        throw InputError(
            fmt::format("The time from {:g} to {:g} s holds {} samples. The recording runs from {:g} "
                        "to {:g} s.",
                        seconds.low, seconds.high, part.samples, recording.startSeconds,
                        recording.secondsAt(recording.samples)),
            {{"Use all of it", {{"time", "all"}}}});
    part.rates = recording.rates;
    for (const std::size_t length : recording.lengths)
        part.lengths.push_back(std::min(length - std::min(length, first), part.samples));
    for (const auto role : {&Recording::inputs, &Recording::outputs, &Recording::references})
        for (const TimeSeries& series : recording.*role) {
            Buffer<double>& samples = (part.*role).emplace_back(TimeSeries{series.channel, {}}).samples;
            samples.resize(part.runs * part.samples);
            for (std::size_t run = 0; run < part.runs; ++run)
                std::copy_n(&series.samples[run * recording.samples + first], part.samples,
                            &samples[run * part.samples]);
        }
    return part;
}

/// The samples as the methods get them. Whatever mends samples for all methods belongs here.
std::shared_ptr<const Recording> prepared(const std::shared_ptr<const Recording>& recording,
                                          const SpectrumSettings& settings)
{
    const auto whole = withoutSkew(recording);
    return settings.time ? std::make_shared<const Recording>(partOf(*whole, *settings.time)) : whole;
}

const Method& methodNamed(std::string_view name)
{
    const auto found = std::ranges::find(methodTable(), name, &Method::name);
    if (found == methodTable().end())
        throw InputError(fmt::format("'{}' is not a method.", name),
                         {{"Let pagefit choose", {{"method", "auto"}}}});
    return **found;
}

} // namespace

Estimate estimateRecording(const std::shared_ptr<const Recording>& recording,
                           const SpectrumSettings& settings, const Context& context, const Progress& progress,
                           std::size_t memory)
{
    requireUsable(recording->size(), settings);
    const std::shared_ptr<const Recording> part = prepared(recording, settings);
    Estimate made;
    withThreads(context.threads, [&] {
        Study study(part, settings, memory, progress);
        try {
            made = settings.method == "auto" ? estimateAutomatically(study, context)
                                             : estimate(study, methodNamed(settings.method), settings.reason);
        } catch (const MethodUnsuited& refusal) {
            const SpectrumSettings open{.detrend = settings.detrend, .method = "auto"};
            Study afresh(part, open, memory, progress);
            const Method& better = methodNamed(estimateAutomatically(afresh, context).settings.method);
            throw InputError(refusal.what(), {switchTo(better, settings)});
        }
    });
    return made;
}

} // namespace pagefit
