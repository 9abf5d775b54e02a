#include "io/import/recording/import_recording.h"

#include "compute/base/parallel.h"
#include "compute/base/wording.h"
#include "compute/estimate/period.h"
#include "compute/estimate/transform.h"
#include "compute/estimate/window.h"
#include "io/files/limits.h"
#include "io/files/paths.h"
#include "io/import/recording/samples.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pagefit {
namespace {

[[noreturn]] void askForRoles(const Source& source, const RecordingChoice& choice)
{
    constexpr std::size_t mostNamed = 24;
    const std::vector<RecordedChannel> channels = listChannels(source, choice.axes);
    std::string names;
    for (std::size_t i = 0; i < std::min(channels.size(), mostNamed); ++i)
        names += (i == 0 ? " The channels are " : ", ") + channels[i].typedName;
    if (!channels.empty())
        names += channels.size() > mostNamed ? " and more." : ".";
    throw ChoiceNeeded(
        "A recording needs at least one input and one output. Name them with --inputs and --outputs." +
        names);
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
            throw InputError(fmt::format(
                "The channels differ in their number of runs: {} has {}, and {} has {}. "
                "Choose channels that were recorded together, or say with --axes which axes are runs.",
                first.where(), first.runs.size(), other.where(), other.runs.size()));
        for (std::size_t run = 0; run < first.runs.size(); ++run)
            if (other.runs[run].samples != first.runs[run].samples)
                throw InputError(fmt::format(
                    "The channels differ in length: {} has {} samples, and {} has {}. Choose "
                    "channels that were recorded together, or cut them to the same stretch of time.",
                    first.where(), first.runs[run].samples, other.where(), other.runs[run].samples));
    }
}

/// The spectra lie beside the samples, and later beside the pages of a closed loop's two fits.
void requireMemoryForSpectra(const RecordingPlan& plan, std::size_t memory)
{
    const std::uint64_t channels = plan.channels.size();
    const std::uint64_t fitted = plan.size.inputs + plan.outputs;
    const std::uint64_t spectrum = plan.cut.rows * plan.cut.pages * sizeof(Complex);
    const std::uint64_t samples = channels * plan.size.runs * plan.size.samples * sizeof(double);
    const std::uint64_t copies = channels > fitted ? (channels + fitted) * spectrum : 0;
    if (const std::uint64_t bytes = channels * spectrum + std::max(samples, copies); bytes > memory)
        throw InputError(
            fmt::format("{}: the recording and its spectra need {} of memory, and {} may be used. "
                        "Give less --overlap, or choose fewer channels.",
                        pathText(plan.channels.front().info().file), bytesText(bytes), bytesText(memory)));
}

std::string describeCut(const RecordingPlan& plan, const SpectrumSettings& settings)
{
    constexpr std::array windows{"a Hann window", "no window", "a flat-top window", "an exponential window"};
    constexpr std::array trends{"no trend", "the mean", "a straight line"};
    const Segmentation& cut = plan.cut;
    const double overlap = 100 * static_cast<double>(cut.length - cut.hop) / static_cast<double>(cut.length);
    return fmt::format(
        "{} of {} samples{}, with {}, {} and {} removed: {} lines, {:.6g} Hz apart.",
        counted(cut.rows, "segment"), grouped(cut.length),
        settings.segment ? "" : " (chosen to leave enough rows)",
        windows.at(static_cast<std::size_t>(settings.window.value_or(Window::Hann))),
        cut.perRun == 1 || overlap == 0 ? "no overlap" : fmt::format("{:.3g}% overlap", overlap),
        trends.at(static_cast<std::size_t>(settings.detrend)), grouped(cut.pages), cut.resolution);
}

/// Segments that cut through the periods of a test signal leak, and the leak looks like outliers.
void notePeriod(RecordingPlan& plan, const RecordingChoice& choice)
{
    constexpr std::size_t mostSamples = 131'072;
    RecordedChannel drive = choice.references.empty() ? plan.channels.front() : plan.channels.back();
    drive.runs.resize(1);
    const auto period =
        findPeriod(readChannels({&drive, 1}, std::min(plan.size.samples, mostSamples)).front());
    if (period && (plan.cut.length % *period != 0 || choice.spectrum.window != Window::None))
        plan.notes.push_back(
            fmt::format("'{}' seems to repeat every {} samples. Segments of whole periods, with no "
                        "window and no overlap, would avoid leakage.",
                        drive.typedName, grouped(*period)));
}

void notePlan(RecordingPlan& plan, const RecordingChoice& choice)
{
    const RecordingSize& size = plan.size;
    plan.notes.push_back(fmt::format("{}{} samples ({:.4g} s) at {:.10g} Hz ({}).",
                                     size.runs > 1 ? fmt::format("{} runs of ", size.runs) : "",
                                     grouped(size.samples), static_cast<double>(size.samples) / size.rate,
                                     size.rate, plan.clock.origin));
    if (std::ranges::any_of(plan.channels.front().runs,
                            [&](const auto& run) { return run.samples > size.samples; }))
        plan.notes.emplace_back("The runs differ in length, so each was cut to the shortest.");
    plan.notes.push_back(describeCut(plan, choice.spectrum));
    if (plan.cut.leftOver > 0)
        plan.notes.push_back(fmt::format("The last {} samples{} fill no segment and are left out.",
                                         plan.cut.leftOver, size.runs > 1 ? " of each run" : ""));
    if (choice.spectrum.window == Window::Exponential)
        plan.notes.push_back(
            fmt::format("The exponential window widens each resonance by {:.3g} Hz.",
                        -std::log(exponentialWindowEnd) * plan.cut.resolution / std::numbers::pi));
    if (choice.spectrum.window == Window::None && choice.spectrum.detrend != Detrend::None)
        plan.notes.emplace_back("Nothing is left at 0 Hz, so that page is rank-deficient.");
    if (!choice.references.empty())
        plan.notes.emplace_back("The reference selects the closed-loop estimator.");
}

/// What would otherwise show only as a fit that has no answer on any page.
std::string noteOnSamples(const RecordingPlan& plan, const RecordedChannel& channel,
                          std::span<const double> samples)
{
    const auto notFinite = [](double sample) { return !std::isfinite(sample); };
    const auto first = std::ranges::find_if(samples, notFinite);
    if (first == samples.end())
        return std::ranges::adjacent_find(samples, std::not_equal_to()) == samples.end()
                   ? fmt::format("Channel {} is constant.", channel.where())
                   : std::string();
    const auto at = static_cast<std::size_t>(first - samples.begin());
    const Segmentation& cut = plan.cut;
    const std::size_t sample = at % plan.size.samples;
    const std::size_t firstRow = sample < cut.length ? 0 : (sample - cut.length) / cut.hop + 1;
    const std::size_t lastRow = std::min(sample / cut.hop, cut.perRun - 1);
    const std::size_t rowsBefore = at / plan.size.samples * cut.perRun;
    const std::string rows = firstRow > lastRow    ? "no row"
                             : firstRow == lastRow ? fmt::format("row {}", rowsBefore + firstRow + 1)
                                                   : fmt::format("rows {}-{}", rowsBefore + firstRow + 1,
                                                                 rowsBefore + lastRow + 1);
    return fmt::format(
        "Channel {} is NaN or infinite in {} of its samples, first in sample {} ({}). A row with "
        "such a sample spoils every page until it is excluded.",
        channel.where(), std::count_if(first, samples.end(), notFinite), sample + 1, rows);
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

    plan.clock = findSampleClock(source, plan.channels, choice.rate, plan.notes);
    requireSameLengths(plan.channels);
    plan.size = {plan.clock.rate, plan.channels.front().samples(), plan.channels.front().runs.size(), inputs};
    plan.cut = planSegments(plan.size, choice.spectrum);
    requireMemoryForSpectra(plan, usableMemory(memoryLimit));
    notePeriod(plan, choice);
    notePlan(plan, choice);
    return plan;
}

Imported importRecording(const Source& source, const ImportSettings& settings, const Progress& progress,
                         std::optional<std::size_t> memoryLimit)
{
    RecordingChoice choice = settings.recording.value_or(RecordingChoice{});
    RecordingPlan plan = planRecording(source, choice, memoryLimit);
    std::vector<Buffer<double>> samples = readChannels(plan.channels, plan.size.samples, progress);
    std::vector<std::string> oddities(samples.size());
    parallelFor(samples.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i)
            oddities[i] = noteOnSamples(plan, plan.channels[i], samples[i]);
    });
    std::erase(oddities, std::string());
    plan.notes.insert(plan.notes.end(), oddities.begin(), oddities.end());

    Recording recording{plan.size.rate, plan.size.samples, plan.size.runs, plan.clock.startSeconds};
    for (std::size_t i = 0; i < samples.size(); ++i) {
        auto& role = i < plan.size.inputs                  ? recording.inputs
                     : i < plan.size.inputs + plan.outputs ? recording.outputs
                                                           : recording.references;
        role.push_back({plan.channels[i].channel, std::move(samples[i])});
    }
    choice.spectrum.segment = plan.cut.length;
    choice.spectrum.overlap = choice.spectrum.overlap.value_or(defaultOverlap);
    choice.spectrum.window = choice.spectrum.window.value_or(Window::Hann);
    Imported imported{transformRecording(recording, choice.spectrum, progress), settings,
                      std::move(plan.notes)};
    imported.settings.recording = std::move(choice);
    imported.recording = std::make_shared<Recording>(std::move(recording));
    return imported;
}

} // namespace pagefit
