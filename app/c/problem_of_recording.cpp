#include "app/c/problem.h"
#include "compute/estimate/many_samples.h"
#include "compute/estimate/recording.h"
#include "compute/solve/card_pages.h"
#include "io/files/limits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace pagefit {
namespace {

/// The same samples as (channels, runs..., time).
View byChannel(const View& given, std::vector<std::string> roles)
{
    if (given.shape.empty() || elementsIn(given.shape) == 0)
        throw InputError(fmt::format("The {} hold no time series.", given.name));
    const bool byDefault = roles.empty();
    if (byDefault || given.shape.size() == 1) {
        roles = {"time", "channel"};
        roles.resize(given.shape.size(), "run");
    }
    View sorted{given.name, given.data, given.type, {}, {}, given.card};
    const auto take = [&](const char* role) {
        for (std::size_t axis = 0; axis < std::min(roles.size(), given.shape.size()); ++axis)
            if (roles[axis] == role) {
                sorted.shape.push_back(given.shape[axis]);
                sorted.strides.push_back(given.strides[axis]);
            }
        return static_cast<std::size_t>(std::ranges::count(roles, role));
    };
    const std::size_t channelAxes = take("channel");
    if (channelAxes == 0)
        sorted.shape = sorted.strides = {1};
    const std::size_t runAxes = take("run");
    if (take("time") != 1 || channelAxes > 1 || roles.size() != given.shape.size() ||
        channelAxes + runAxes + 1 != roles.size())
        throw InputError(fmt::format("The {} are {}, and their axes are given as '{}'.", given.name,
                                     sizesText(given.shape), fmt::join(roles, ",")),
                         {{"Give one time, at most one channel, and run for the rest", {{"axes"}}}});
    const std::int64_t channels = sorted.shape.front();
    if (channels > std::int64_t{maxColumns} || (byDefault && channels > sorted.shape.back()))
        throw InputError(fmt::format("The {} are {}, which makes {} channels of {} samples.", given.name,
                                     sizesText(given.shape), channels, sorted.shape.back()),
                         {{"Transpose them, or say which axis is time", {{"axes"}}}});
    return sorted;
}

/// Real samples on the card of this queue stay there, if they leave it room for their spectra.
std::vector<SampleArray> seriesOf(const View& all, const std::shared_ptr<CardQueue>& card, void* stream)
{
    // Their copy and their spectra take five times as much, in half of the memory.
    constexpr std::size_t roomNeeded = 10;
    const std::size_t count = elementsIn(all.shape);
    if (!card || all.isComplex() || roomNeeded * count * sizeof(double) > card->freeBytes()) {
        std::vector<Buffer<double>> series = all.realSeries(stream);
        return {std::make_move_iterator(series.begin()), std::make_move_iterator(series.end())};
    }
    View runs = all;
    std::rotate(runs.shape.begin(), runs.shape.begin() + 1, runs.shape.end());
    std::rotate(runs.strides.begin(), runs.strides.begin() + 1, runs.strides.end());
    const auto samples = static_cast<std::size_t>(all.shape.back());
    const auto channels = static_cast<std::size_t>(all.shape.front());
    return copyOnCard(card, runs.asPages(), {samples, channels, 0, count / samples / channels}, stream);
}

void addChannels(Recording& recording, std::vector<TimeSeries>& role, const View& given, char letter,
                 const RecordingChoice& choice, const Call& call, const std::shared_ptr<CardQueue>& card)
{
    const View all = byChannel(given, choice.axes);
    const auto samples = static_cast<std::size_t>(all.shape.back());
    const std::size_t runs = elementsIn(std::span(all.shape).subspan(1)) / samples;
    if (recording.samples != 0 && (samples != recording.samples || runs != recording.runs))
        throw InputError(fmt::format("The inputs have {} of {} samples, and the {} {} of {}. They must have "
                                     "been recorded together.",
                                     counted(recording.runs, "run"), recording.samples, given.name,
                                     counted(runs, "run"), samples));
    recording.samples = samples;
    recording.runs = runs;
    call.progress.report("Reading", 0);
    for (SampleArray& series : seriesOf(all, card, call.stream)) {
        const std::string number = all.shape.front() > 1 ? std::to_string(role.size() + 1) : "";
        role.push_back({{letter + number, {}}, std::move(series)});
    }
}

} // namespace

Problem problemOfRecording(const View& inputs, const View& outputs, const Call& call)
{
    if (call.weights || call.axis)
        throw InputError("An array of weights and an axis are for pages, and this is a recording.");
    Analysis start;
    start.import.recording.emplace();
    Problem problem{call.applyTo(std::move(start))};
    RecordingChoice& choice = *problem.analysis.import.recording;
    choice.spectrum.needsRows = problem.analysis.options.needRows();
    choice.spectrum.processor = processorFor(problem.analysis.solver);
    if (!choice.rate)
        throw InputError("The sample rate is not known.", {{"Give it in hertz", {{"rate"}}}});

    Recording recording{*choice.rate};
    const CardChoice home =
        inputs.card && inputs.data != nullptr && choice.spectrum.processor != Processor::Cpu
            ? CardChoice(cardHolding(inputs.data))
            : std::nullopt;
    const std::shared_ptr<CardQueue> card = home ? openCardQueue(home) : nullptr;
    const auto add = [&](std::vector<TimeSeries>& role, const View& given, char letter) {
        const bool stays = home && given.card && given.data != nullptr && cardHolding(given.data) == home;
        addChannels(recording, role, given, letter, choice, call, stays ? card : nullptr);
    };
    add(recording.inputs, inputs, 'u');
    add(recording.outputs, outputs, 'y');
    if (call.reference)
        add(recording.references, *call.reference, 'r');
    if (call.reference && recording.references.size() < recording.inputs.size())
        throw InputError(
            fmt::format("There are {} inputs but only {} as reference. The closed-loop estimator "
                        "needs a separate test signal for each input.",
                        recording.inputs.size(), recording.references.size()));

    Input input =
        inputOf(std::move(recording), problem.analysis.import, call.context, call.progress, usableMemory({}));
    input.recording.reset();
    problem.analysis.import = input.settings;
    problem.delivery = {
        {static_cast<std::int64_t>(input.batch.shape.pages)}, false, inputs.card, call.stream};
    problem.input = std::make_shared<const Input>(std::move(input));
    return problem;
}

} // namespace pagefit
