#include "compute/base/order_statistics.h"
#include "compute/base/wording.h"
#include "compute/estimate/method.h"
#include "compute/pages/places.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

bool isClipped(const Extreme& end, const Levels& levels, std::size_t samples)
{
    // A sine from a generator meets its amplitude often, but never stays there. A rectified signal rests at
    // 0.
    if (end.value == 0 || end.value == levels.median || end.adjacent == 0)
        return false;
    // A few samples are all there is of a hit.
    if (levels.isSpiky())
        return end.count >= 3 && end.count >= 3 * end.nextCount;
    return end.count >= 10 && end.count > 5 * end.nextCount && 2000 * end.count > samples;
}

/// Samples at the limits, with those that lie close together joined.
std::vector<Stretch> clippedStretches(const Recording& recording, const TimeSeries& series,
                                      std::span<const double> limits)
{
    std::vector<Excerpt> parts;
    const std::size_t near = recording.samples / 200 + 1;
    for (std::size_t index = 0; index < series.samples.size(); ++index) {
        if (std::ranges::find(limits, series.samples[index]) == limits.end())
            continue;
        const Excerpt here{index / recording.samples, index % recording.samples, 1};
        if (parts.empty() || parts.back().run != here.run ||
            here.start > parts.back().start + parts.back().samples + near)
            parts.push_back(here);
        parts.back().samples = here.start + 1 - parts.back().start;
    }
    std::vector<Stretch> stretches(parts.size());
    std::ranges::transform(parts, stretches.begin(),
                           [&](const Excerpt& part) { return recording.stretchOf(part); });
    return stretches;
}

std::vector<std::size_t> rowsTouching(const Batch& batch, std::span<const Stretch> stretches)
{
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < batch.rowOrigins.size(); ++row)
        if (std::ranges::any_of(stretches, [origin = batch.rowOrigins[row]](const Stretch& stretch) {
                return stretch.run == origin.run && stretch.startSeconds < origin.endSeconds &&
                       origin.startSeconds < stretch.endSeconds;
            }))
            rows.push_back(row);
    return rows;
}

} // namespace

/// The extreme value of an input or output is far more common than the value next to it.
void findClipping(Study& study, Estimate& made)
{
    const Recording& recording = study.recording;
    const std::vector<const TimeSeries*> channels = recording.channels();
    for (std::size_t index = 0; index < recording.inputs.size() + recording.outputs.size(); ++index) {
        const TimeSeries& series = *channels[index];
        const Levels& levels = study.levels[index];
        // A binary or stepped drive has a few levels.
        if (levels.distinct <= 16 && !(levels.isSpiky() && levels.distinct > 3))
            continue;
        std::vector<double> limits;
        std::size_t count = 0;
        for (const Extreme& end : {levels.low, levels.high})
            if (isClipped(end, levels, series.samples.size())) {
                limits.push_back(end.value);
                count += end.count;
            }
        if (limits.empty() || (!levels.isSpiky() && 1000 * count <= series.samples.size()))
            continue;
        Evidence evidence{.channels = {series.channel.name},
                          .stretches = clippedStretches(recording, series, limits)};
        evidence.rows = rowsTouching(made.batch, evidence.stretches);
        // Leaving out a few rows mends it. Otherwise only a new measurement does.
        if (2 * evidence.rows.size() > made.batch.shape.rows)
            evidence.rows.clear();
        const std::string message = fmt::format(
            "It stays at {}{}{} in {} ({}), {} {}. That distorts X and changes its level. Measure again with "
            "a wider "
            "range or a weaker drive{}.",
            firstFew(limits.size(), [&](std::size_t end) { return fmt::format("{:.4g}", limits[end]); }),
            series.channel.unit.empty() ? "" : " ", series.channel.unit, counted(count, "sample"),
            asPercent(shareOf(count, series.samples.size())),
            evidence.stretches.size() == 1 ? "in" : "first in", describeStretch(evidence.stretches.front()),
            evidence.rows.empty() ? "" : ", or leave out " + describeRows(evidence.rows));
        made.batch.findings.push_back({FindingKind::Clipping, Severity::Fault,
                                       fmt::format("'{}' is clipped.", series.channel.name), message,
                                       std::move(evidence)});
    }
}

} // namespace pagefit
