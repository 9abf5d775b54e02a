#include "compute/choose/choose.h"

#include "compute/base/parallel.h"
#include "compute/choose/automatic.h"
#include "compute/estimate/estimate.h"
#include "compute/estimate/segmentation.h"
#include "compute/estimate/skew.h"
#include "compute/rotation/tones.h"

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
    part.speed = recording.speed;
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

std::shared_ptr<const Recording> chosenPart(const std::shared_ptr<const Recording>& whole,
                                            const SpectrumSettings& settings)
{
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

Estimate estimateAsSet(const std::shared_ptr<const Recording>& recording, const SpectrumSettings& settings,
                       const Context& context, const Progress& progress, std::size_t memory)
{
    const std::shared_ptr<const Recording> aligned = withoutSkew(recording);
    const std::shared_ptr<const Recording> part = chosenPart(aligned, settings);
    Estimate made;
    withThreads(context.threads, [&] {
        Study recorded(part, settings, memory, progress);
        std::optional<WithoutTones> mended =
            settings.tones == Tones::Remove ? removeTones(recorded) : std::nullopt;
        std::optional<Study> ofMended;
        if (mended)
            ofMended
                .emplace(std::make_shared<const Recording>(std::move(mended->recording)), settings, memory,
                         progress)
                .unmended = &recorded;
        Study& study = ofMended ? *ofMended : recorded;
        study.card = context.card;
        std::optional<Study> skewed;
        if (aligned != recording)
            study.unmended = &skewed.emplace(chosenPart(recording, settings), settings, memory, progress);
        try {
            made = settings.method == "auto" ? estimateAutomatically(study, context)
                                             : estimate(study, methodNamed(settings.method), settings.reason);
        } catch (const MethodUnsuited& refusal) {
            const SpectrumSettings open{
                .detrend = settings.detrend, .method = "auto", .processor = Processor::Cpu};
            Study afresh(part, open, memory, progress);
            const Method& better = methodNamed(estimateAutomatically(afresh, context).settings.method);
            throw InputError(refusal.what(), {switchTo(better, settings)});
        }
        if (mended) {
            Provenance provenance = *made.batch.provenance;
            provenance.rotation = made.provenance.rotation = mended->rotation;
            made.batch.provenance = std::make_shared<Provenance>(std::move(provenance));
        }
    });
    return made;
}

} // namespace

Estimate estimateRecording(const std::shared_ptr<const Recording>& recording,
                           const SpectrumSettings& settings, const Context& context, const Progress& progress,
                           std::size_t memory)
{
    requireUsable(recording->size(), settings);
    try {
        return estimateAsSet(recording, settings, context, progress, memory);
    } catch (const GpuError&) {
        if (settings.processor != Processor::Quicker)
            throw;
        SpectrumSettings onHost = settings;
        onHost.processor = Processor::Cpu;
        return estimateAsSet(recording, onHost, context, progress, memory);
    }
}

} // namespace pagefit
