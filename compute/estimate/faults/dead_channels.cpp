#include "compute/base/wording.h"
#include "compute/estimate/method.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {
namespace {

std::string noteOnMissingSamples(const Recording& recording, const TimeSeries& series, std::size_t count,
                                 const Batch& batch)
{
    std::size_t at = 0;
    while (std::isfinite(series.samples[at]) ||
           at % recording.samples >= recording.wholeRun(at / recording.samples).samples)
        ++at;
    const double seconds = recording.secondsAt(at % recording.samples);
    std::set<std::size_t> rows;
    for (std::size_t row = 0; row < batch.rowOrigins.size(); ++row)
        if (const Stretch origin = batch.rowOrigins[row]; origin.run == at / recording.samples &&
                                                          origin.startSeconds <= seconds &&
                                                          seconds < origin.endSeconds)
            rows.insert(row);
    return fmt::format(
        "Channel '{}' is NaN or infinite in {} of its samples, first in sample {} ({}). A row with such "
        "a sample spoils every page until it is excluded.",
        series.channel.name, count, at % recording.samples + 1,
        rows.empty() ? "no row" : (rows.size() == 1 ? "row " : "rows ") + numbersText(rows));
}

} // namespace

/// What would otherwise show only as a fit that has no answer on any page.
void findDeadChannels(Study& study, Estimate& made)
{
    const std::vector<const TimeSeries*> channels = study.recording.channels();
    for (std::size_t index = 0; index < channels.size(); ++index) {
        const std::string& name = channels[index]->channel.name;
        const Levels& levels = study.levels[index];
        if (levels.nonFinite > 0 &&
            std::ranges::count(made.batch.findings, FindingKind::NonFiniteRow, &Finding::kind) == 0)
            made.notes.push_back(
                noteOnMissingSamples(study.recording, *channels[index], levels.nonFinite, made.batch));
        else if (levels.isConstant())
            made.batch.findings.push_back(
                {FindingKind::DeadChannel,
                 Severity::Fault,
                 fmt::format("'{}' is dead.", name),
                 fmt::format(
                     "It is constant at {:g}, so X says nothing about it. Check its sensor and cable, or "
                     "choose another channel.",
                     levels.low.value),
                 {.channels = {name}}});
    }
}

} // namespace pagefit
