#include "io/import/recording/import_recording.h"

#include "compute/estimate/segmentation.h"
#include "compute/structure/unmerged.h"
#include "io/files/limits.h"
#include "io/files/paths.h"
#include "io/import/conditions.h"
#include "io/import/recording/samples.h"
#include "io/import/recording/skew.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {
namespace {

[[noreturn]] void askForRoles(const Source& source, const RecordingChoice& choice)
{
    constexpr std::size_t mostNamed = 24;
    const std::vector<RecordedChannel> channels = listChannels(source, choice.axes);
    std::string names;
    for (std::size_t i = 0; i < std::min(channels.size(), mostNamed); ++i)
        names += (i == 0 ? " The channels are " : ", ") + channels[i].typedName +
                 (channels[i].info().label.empty() ? "" : " (" + channels[i].info().label + ")");
    if (!channels.empty())
        names += channels.size() > mostNamed ? " and more." : ".";
    throw ChoiceNeeded("A recording needs at least one input and one output." + names,
                       {{"Name them", {{"inputs"}, {"outputs"}}}});
}

void requireDistinct(std::span<const RecordedChannel> channels)
{
    for (std::size_t i = 0; i < channels.size(); ++i)
        for (std::size_t j = 0; j < i; ++j)
            if (channels[i].runs.front() == channels[j].runs.front())
                throw InputError(fmt::format("Channel {} is chosen twice. Give each channel one role.",
                                             channels[i].where()));
}

void requireSameLengths(std::span<const RecordedChannel> channels)
{
    const RecordedChannel& first = channels.front();
    for (const RecordedChannel& other : channels) {
        if (other.runs.size() != first.runs.size())
            throw InputError(
                fmt::format("The channels differ in their number of runs: {} has {}, and {} has {}.",
                            first.where(), first.runs.size(), other.where(), other.runs.size()),
                {{"Choose channels that were recorded together, or say which axes are runs", {{"axes"}}}});
        for (std::size_t run = 0; run < first.runs.size(); ++run)
            if (other.runs[run].samples != first.runs[run].samples)
                throw InputError(fmt::format(
                    "The channels differ in length: {} has {} samples, and {} has {}. Choose "
                    "channels that were recorded together, or cut them to the same stretch of time.",
                    first.where(), first.runs[run].samples, other.where(), other.runs[run].samples));
    }
}

void notePlan(RecordingPlan& plan, const RecordingChoice& choice)
{
    const RecordingSize& size = plan.size;
    plan.notes.push_back(fmt::format(
        "{}{} samples ({:.4g} s) at {:.10g} Hz ({}).",
        size.runs > 1 ? fmt::format("{} runs of {}", size.runs, size.lengths.empty() ? "" : "up to ") : "",
        grouped(size.samples), static_cast<double>(size.samples) / size.rate, size.rate, plan.clock.origin));
    if (!plan.clock.rates.empty())
        plan.notes.push_back(fmt::format(
            "The runs have their own rates, from {:.6g} to {:.6g} Hz. Times are given as at the first.",
            std::ranges::min(plan.clock.rates), std::ranges::max(plan.clock.rates)));
    if (!choice.references.empty())
        plan.notes.emplace_back("The reference selects the closed-loop estimator.");
}

} // namespace

RecordingPlan planRecording(const Source& source, const RecordingChoice& choice,
                            std::optional<std::size_t> memoryLimit)
{
    if (choice.inputs.empty() || choice.outputs.empty())
        askForRoles(source, choice);
    const std::vector<RecordedChannel> outputs = findChannels(source, choice.outputs, choice.axes);
    const std::vector<RecordedChannel> references = findChannels(source, choice.references, choice.axes);
    RecordingPlan plan{.channels = findChannels(source, choice.inputs, choice.axes),
                       .outputs = outputs.size()};
    const std::size_t inputs = plan.channels.size();
    if (!references.empty() && references.size() < inputs)
        throw InputError(
            fmt::format("There are {} inputs but only {} as reference. The closed-loop estimator needs "
                        "a separate test signal for each input.",
                        inputs, references.size()));
    // An input that no feedback reaches may be its own reference.
    plan.channels.insert(plan.channels.end(), outputs.begin(), outputs.end());
    requireDistinct(plan.channels);
    requireDistinct(references);
    plan.channels.insert(plan.channels.end(), references.begin(), references.end());

    alignChannels(plan.channels, plan.notes);
    plan.clock = findSampleClock(source, plan.channels, choice.rate, plan.notes, choice.spectrum.time);
    requireSameLengths(plan.channels);
    plan.skews = alignStarts(plan.channels, plan.clock, plan.notes);
    plan.size = {plan.clock.rate, plan.channels.front().samples(), plan.channels.front().runs.size(), inputs};
    for (const RecordedChannel::Run& run : plan.channels.front().runs)
        plan.size.lengths.push_back(run.samples);
    if (std::ranges::min(plan.size.lengths) == plan.size.samples)
        plan.size.lengths.clear();
    requireUsable(plan.size, choice.spectrum);
    const std::uint64_t bytes = plan.channels.size() * plan.size.runs * plan.size.samples * sizeof(double);
    if (const std::size_t memory = usableMemory(memoryLimit); bytes > memory)
        throw InputError(
            fmt::format("{}: the recording needs {} of memory, and {} may be used. Choose fewer channels.",
                        pathText(plan.channels.front().info().file), bytesText(bytes), bytesText(memory)));
    notePlan(plan, choice);
    return plan;
}

Recording readRecording(const RecordingPlan& plan, const Progress& progress)
{
    std::vector<Buffer<double>> samples = readChannels(plan.channels, plan.size.samples, progress);
    Recording recording{plan.size.rate, plan.size.samples, plan.size.runs, plan.clock.startSeconds};
    recording.lengths = plan.size.lengths;
    recording.rates = plan.clock.rates;
    for (std::size_t i = 0; i < samples.size(); ++i) {
        auto& role = i < plan.size.inputs                  ? recording.inputs
                     : i < plan.size.inputs + plan.outputs ? recording.outputs
                                                           : recording.references;
        const RecordedChannel& read = plan.channels[i];
        role.push_back({{read.channel.name, read.channel.unit, read.info().node, read.info().direction},
                        std::move(samples[i]),
                        plan.skews[i]});
    }
    return recording;
}

Input importRecording(const Source& source, const ImportSettings& settings, const Progress& progress,
                      std::optional<std::size_t> memoryLimit)
{
    const RecordingPlan plan = planRecording(source, settings.recording.value(), memoryLimit);
    Recording recording = readRecording(plan, progress);
    std::vector<const Array*> signals;
    for (const RecordedChannel& channel : plan.channels)
        for (const RecordedChannel::Run& run : channel.runs)
            signals.push_back(run.array.get());
    recording.speed = statedSpeed(source, settings.speed, signals);
    Input input = inputOf(std::move(recording), settings, {}, progress, usableMemory(memoryLimit));
    input.notes.insert(input.notes.begin(), plan.notes.begin(), plan.notes.end());
    addOrigins(plan.channels, input.batch);
    if (std::optional<Finding> apart =
            settings.structure.roving ? std::nullopt : findUnmergedPoints(input.batch))
        input.batch.findings.push_back(std::move(*apart));
    input.batch.findings.insert(input.batch.findings.end(), plan.clock.findings.begin(),
                                plan.clock.findings.end());
    return input;
}

} // namespace pagefit
