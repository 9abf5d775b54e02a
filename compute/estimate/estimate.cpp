#include "compute/estimate/estimate.h"

#include "compute/estimate/segmentation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pagefit {

// Each test of the samples is a file in faults/.
void findDeadChannels(Study& study, Estimate& made);
void findClipping(Study& study, Estimate& made);

namespace {

constexpr std::array methods{&impactsMethod, &sinesMethod, &periodsMethod, &localMethod, &segmentsMethod};
constexpr std::array sampleTests{findDeadChannels, findClipping};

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

std::pair<const Method*, std::string> chooseMethod(Study& study)
{
    for (const Method* method : methods) {
        study.progress.report("Recognising the test signal", 0);
        if (std::string reason = method->suits(study); !reason.empty())
            return {method, std::move(reason)};
    }
    throw std::logic_error("Segments suit any recording.");
}

const Method& methodNamed(std::string_view name)
{
    const auto* found = std::ranges::find(methods, name, &Method::name);
    if (found == methods.end())
        throw InputError(fmt::format("'{}' is not a method.", name),
                         {{"Let pagefit choose", {{"method", "auto"}}}});
    return **found;
}

Estimate estimateAllOf(const Recording& recording, const SpectrumSettings& settings, const Progress& progress,
                       std::size_t memory)
{
    Study study(recording, settings, memory, progress);
    const auto [method, reason] = settings.method == "auto"
                                      ? chooseMethod(study)
                                      : std::pair(&methodNamed(settings.method), settings.reason);
    Estimate made;
    try {
        made = method->make(study);
    } catch (const MethodUnsuited& refusal) {
        const SpectrumSettings open{.detrend = settings.detrend, .method = "auto"};
        Study afresh(recording, open, memory, progress);
        throw InputError(refusal.what(), {switchTo(*chooseMethod(afresh).first, settings)});
    }
    for (const auto test : sampleTests)
        test(study, made);
    made.settings.method = made.provenance.method = method->name;
    made.settings.reason = reason;
    made.provenance.automatic = !reason.empty();
    made.provenance.reason = reason.empty() ? "The settings name this method." : reason;
    made.provenance.freeCut = switchTo(*method, settings).edits;
    made.provenance.freeCut.erase(made.provenance.freeCut.begin());
    made.batch.provenance = std::make_shared<Provenance>(made.provenance);
    return made;
}

} // namespace

std::span<const Method* const> methodTable()
{
    return methods;
}

Estimate estimate(const Recording& recording, const SpectrumSettings& settings, const Progress& progress,
                  std::size_t memory)
{
    requireUsable(recording.size(), settings);
    return settings.time ? estimateAllOf(partOf(recording, *settings.time), settings, progress, memory)
                         : estimateAllOf(recording, settings, progress, memory);
}

} // namespace pagefit
