#include "compute/choose/choose.h"

#include "compute/base/parallel.h"
#include "compute/estimate/estimate.h"
#include "compute/estimate/segmentation.h"
#include "compute/estimate/skew.h"
#include "compute/fit/fitter.h"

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

/// Fits the segments, to see whether they would do. Empty where they would.
std::string whyNotSegments(const Batch& segments, const Context& context, const Progress& progress)
{
    using enum FindingKind;
    Fitter fitter({std::shared_ptr<const Batch>(), &segments}, "cpu", Workload::OneFit, context);
    const Fit trial = fitter.fit({}, progress);
    const auto has = [&](FindingKind kind) {
        return trial.summary.finding(kind) != nullptr && !trial.summary.finding(kind)->folded;
    };
    if (has(Impact))
        return "The hits ring into each other, which the local method allows for.";
    if (has(Sweep))
        return "The test signal is a sweep, which only the whole run holds.";
    const char* reason = has(Delay)                   ? "The response is delayed by a good part of a segment."
                         : has(Leakage)               ? "The peaks are too narrow for segments."
                         : segments.shape.pages < 256 ? "The recording is too short to be cut into segments."
                                                      : nullptr;
    // Only segments can leave a bad stretch out, point to a tone, or average a strong disturbance away.
    if (reason == nullptr ||
        std::ranges::any_of(
            std::array{Groups, Feedback, InputTone, Drift, UnequalNoise, WeakReference, NoRelation}, has) ||
        !fitter.fit({OutlierMode::Mark}, progress).summary.suspectRows.empty())
        return {};
    return reason;
}

Estimate estimateAutomatically(Study& study, const Context& context)
{
    study.progress.report("Recognising the test signal", 0);
    const Method& method =
        **std::ranges::find_if(methodTable(), [&](const Method* one) { return !one->suits(study).empty(); });
    if (&method != &localMethod)
        return estimate(study, method, method.suits(study));
    Estimate segments = estimate(study, segmentsMethod, segmentsMethod.suits(study));
    const std::string reason = whyNotSegments(segments.batch, context, study.progress);
    if (reason.empty())
        return segments;
    segments = {};
    return estimate(study, localMethod, reason);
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
    const auto whole = withoutSkew(recording);
    const auto part =
        settings.time ? std::make_shared<const Recording>(partOf(*whole, *settings.time)) : whole;
    Estimate made;
    withThreads(context.threads, [&] {
        Study study(*part, settings, memory, progress);
        try {
            made = settings.method == "auto" ? estimateAutomatically(study, context)
                                             : estimate(study, methodNamed(settings.method), settings.reason);
        } catch (const MethodUnsuited& refusal) {
            const SpectrumSettings open{.detrend = settings.detrend, .method = "auto"};
            Study afresh(*part, open, memory, progress);
            const Method& better = methodNamed(estimateAutomatically(afresh, context).settings.method);
            throw InputError(refusal.what(), {switchTo(better, settings)});
        }
    });
    return made;
}

} // namespace pagefit
