#include "compute/base/wording.h"
#include "compute/estimate/transform.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

/// A row holds several periods where the user asks for that, or where one has too few lines to plot.
std::size_t periodsInRow(const Study& study, const Periods& periods)
{
    if (const auto segment = study.settings.segment)
        return *segment % periods.length == 0 ? *segment / periods.length : 0;
    return std::max<std::size_t>(
        std::min(16 / periods.length, periods.whole.size() / study.recording.runs / 8), 1);
}

std::string whyPeriods(Study& study)
{
    const std::optional<Periods>& periods = study.periods();
    const std::size_t inRow = periods ? periodsInRow(study, *periods) : 0;
    if (inRow == 0 || inRow * periods->length > study.recording.samples ||
        study.settings.window.value_or(Window::None) != Window::None ||
        study.settings.overlap.value_or(0) != 0)
        return {};
    return "The test signal repeats, and whole periods need no window.";
}

/// The user may know a period that noise hides, or that the run holds only once.
Periods givenPeriods(const Study& study)
{
    const Recording& recording = study.recording;
    const std::size_t length = study.settings.segment.value_or(recording.samples);
    const bool once = !study.settings.segment && recording.runs == 1 && !study.drives.empty() &&
                      isOnePeriod(study.drives.front(), length);
    if (!study.settings.segment && !once)
        throw MethodUnsuited("The test signal does not repeat, so it has no whole periods.");
    Periods periods{length};
    for (std::size_t run = 0; run < recording.runs; ++run)
        for (std::size_t start = 0; start + length <= recording.samples; start += length)
            periods.whole.push_back({run, start, length});
    return periods;
}

Estimate makePeriods(Study& study)
{
    const Recording& recording = study.recording;
    if (study.settings.window.value_or(Window::None) != Window::None ||
        study.settings.overlap.value_or(0) != 0)
        throw MethodUnsuited("Whole periods take no window and no overlap.");
    const Periods periods = study.periods() ? *study.periods() : givenPeriods(study);
    const std::size_t inRow = periodsInRow(study, periods);
    Cut cut{inRow * periods.length};
    for (std::size_t first = 0; inRow > 0 && first + inRow <= periods.whole.size(); ++first)
        if (const Excerpt& period = periods.whole[first];
            period.run == periods.whole[first + inRow - 1].run) {
            cut.rows.push_back({period.run, period.start, cut.length});
            first += inRow - 1;
        }
    if (cut.rows.empty())
        throw MethodUnsuited(
            fmt::format("The test signal repeats every {} samples, so it has no whole periods in "
                        "segments of {}.",
                        periods.length, study.settings.segment.value_or(0)));
    Estimate made = transformRows(study, cut);
    const char* kind = study.toneMotion() == ToneMotion::Sweeps ? "Repeated sweep"
                       : periods.bursts                         ? "Repeated burst"
                                                                : "Multisine";
    made.provenance.recognised =
        fmt::format("{}, {} of {:.6g} s", kind, counted(periods.whole.size(), "period"),
                    static_cast<double>(periods.length) / recording.rate);
    made.provenance.marks = made.batch.rowOrigins;
    made.notes.insert(made.notes.begin(),
                      fmt::format("A row is {} of {} samples.",
                                  inRow == 1 ? "a whole period" : counted(inRow, "whole period"),
                                  grouped(periods.length)));
    if (const std::size_t rest = recording.runs * recording.samples - cut.rows.size() * cut.length; rest > 0)
        made.notes.push_back(
            fmt::format("{} lie in no whole period and are left out.", counted(rest, "sample")));
    return made;
}

} // namespace

const Method periodsMethod{"periods", "whole periods", whyPeriods, makePeriods};

} // namespace pagefit
