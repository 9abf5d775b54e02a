#include "compute/base/order_statistics.h"
#include "compute/estimate/method.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

/// The usual number of samples from one change to the next, where a channel never changes twice in a row, and
/// then by more than one step of its converter; otherwise 1.
double holdOf(const SampleArray& samples)
{
    constexpr std::size_t enoughChanges = 1000;
    std::vector<double> pauses;
    std::vector<double> jumps;
    std::size_t last = 0;
    std::size_t atOnce = 0;
    samples.forEachChange([&](std::size_t index, double value, double before) {
        if (const double jump = std::abs(value - before); jump > 0) {
            pauses.push_back(static_cast<double>(index - last));
            jumps.push_back(jump);
            atOnce += index == last + 1 ? 1 : 0;
            last = index;
        }
        return pauses.size() < enoughChanges;
    });
    // One change in so many may follow another at once, where a copy was dropped. It takes as many to tell.
    constexpr std::size_t changesForOneAtOnce = 50;
    // A slow signal stays on one step of the converter too, and moves on by one or two.
    constexpr double leastSteps = 2.5;
    if (pauses.size() < changesForOneAtOnce || changesForOneAtOnce * atOnce > pauses.size() ||
        medianOf(jumps) < leastSteps * std::ranges::min(jumps))
        return 1;
    return medianOf(std::move(pauses));
}

} // namespace

/// An output that was sampled more slowly than the inputs, and filled up with copies.
void findHeldChannels(Study& study, Estimate& made)
{
    const Recording& recording = study.recording;
    for (const TimeSeries& output : recording.outputs) {
        const double hold = holdOf(output.samples);
        if (hold < 2)
            continue;
        // A plain gain passes on the holds of its input. A held output changes half as often as that, or
        // less.
        std::size_t changes = 0;
        std::size_t inputChanges = 0;
        for (std::size_t index = 1; index < output.samples.size(); ++index) {
            const auto moves = [index](const TimeSeries& series) {
                return std::abs(series.samples[index] - series.samples[index - 1]) > 0;
            };
            changes += moves(output) ? 1 : 0;
            inputChanges += std::ranges::any_of(recording.inputs, moves) ? 1 : 0;
        }
        if (2 * inputChanges < 3 * changes && inputChanges > changes / 2)
            continue;
        made.batch.findings.push_back(
            {FindingKind::HeldChannel,
             Severity::Fault,
             fmt::format("'{}' is held.", output.channel.name),
             fmt::format("It changes only every {:g} samples, as when a slower channel is filled up with "
                         "copies. That "
                         "delays X by about {:.3g} ms, and above {:.4g} Hz X means nothing. Record it at the "
                         "full rate, or bring all channels to its own.",
                         hold, 500 * (hold - 1) / recording.rate, recording.rate / hold / 2),
             {.channels = {output.channel.name}}});
    }
}

} // namespace pagefit
