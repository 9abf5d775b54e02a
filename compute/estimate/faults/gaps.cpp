#include "compute/estimate/faults/gaps.h"

#include "compute/base/wording.h"
#include "compute/pages/places.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {

std::vector<Excerpt> findGaps(const Study& study)
{
    const Recording& recording = study.recording;
    std::vector<const double*> broken;
    for (std::size_t index = 0; const TimeSeries* series : recording.channels())
        if (study.levels[index++].nonFinite > 0)
            broken.push_back(series->samples.data());
    std::vector<Excerpt> gaps;
    for (std::size_t run = 0; run < recording.runs && !broken.empty(); ++run)
        for (std::size_t at = 0; at < recording.wholeRun(run).samples; ++at) {
            if (std::ranges::all_of(broken, [&](const double* samples) {
                    return std::isfinite(samples[recording.indexOf({run, at})]);
                }))
                continue;
            if (gaps.empty() || gaps.back().run != run || gaps.back().end() != at)
                gaps.push_back({run, at});
            ++gaps.back().samples;
        }
    return gaps;
}

bool touchesAny(Excerpt part, std::span<const Excerpt> parts)
{
    const auto next = std::ranges::upper_bound(parts, std::pair(part.run, part.start), {},
                                               [](Excerpt one) { return std::pair(one.run, one.end()); });
    return next != parts.end() && next->run == part.run && next->start < part.end();
}

Finding gapsLeftOut(const Recording& recording, std::span<const Excerpt> gaps)
{
    Evidence evidence;
    for (const Excerpt& gap : gaps)
        evidence.stretches.push_back(recording.stretchOf(gap));
    const std::string message =
        fmt::format("The recording has {} of NaN or Inf, first in {}. X comes from the rest.",
                    counted(gaps.size(), "gap"), describeStretch(evidence.stretches.front()));
    return {FindingKind::NonFiniteRow, Severity::Note, "Missing samples are left out.", message,
            std::move(evidence)};
}

} // namespace pagefit
