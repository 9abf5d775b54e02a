#include "compute/base/chance.h"
#include "compute/base/order_statistics.h"
#include "compute/base/wording.h"
#include "compute/estimate/methods/steady_state.h"
#include "compute/estimate/transform.h"

#include <fmt/core.h>

#include <numbers>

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
    if (inRow == 0 || !(periods->closed || study.settings.givesCut()) ||
        inRow * periods->length > study.recording.samples ||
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
        for (std::size_t start = 0; start + length <= recording.wholeRun(run).samples; start += length)
            periods.whole.push_back({run, start, length});
    return periods;
}

/// A line is driven where a drive stands clear of what does not repeat in it. Empty where no run has two
/// rows.
std::vector<std::uint8_t> linesThatRepeat(const Batch& spectra, const Cut& cut)
{
    const auto [m, n, k, lines] = spectra.shape;
    const std::size_t drives = spectra.references > 0 ? spectra.references : n;
    const Buffer<Complex>& values = spectra.references > 0 ? spectra.z : spectra.a;
    std::vector<std::uint8_t> driven(lines);
    for (std::size_t drive = 0; drive < drives; ++drive) {
        std::vector<double> power(lines);
        std::vector<double> noise(lines);
        for (std::size_t line = 0; line < lines; ++line) {
            const Complex* rows = &values[(line * drives + drive) * m];
            std::vector<double> changes;
            for (std::size_t row = 1; row < m; ++row)
                if (const double change = std::norm(rows[row] - rows[row - 1]) / 2;
                    cut.rows[row].run == cut.rows[row - 1].run && std::isfinite(change)) {
                    power[line] += std::norm(rows[row]);
                    changes.push_back(change);
                }
            if (changes.empty())
                return {};
            power[line] /= static_cast<double>(changes.size());
            noise[line] = medianOf(std::move(changes)) / std::numbers::ln2;
        }
        // Few rows tell the noise poorly, and the lines around help.
        constexpr std::size_t reach = 8;
        for (std::size_t line = 0; line < lines; ++line) {
            const auto around = std::span(noise)
                                    .first(std::min(line + reach + 1, lines))
                                    .subspan(line - std::min(line, reach));
            driven[line] |=
                power[line] > drivenOverNoise * medianOf(std::vector(around.begin(), around.end())) ? 1 : 0;
        }
    }
    return driven;
}

Estimate makePeriods(Study& study)
{
    const Recording& recording = study.recording;
    if (study.settings.window.value_or(Window::None) != Window::None ||
        study.settings.overlap.value_or(0) != 0)
        throw MethodUnsuited("Whole periods take no window and no overlap.");
    Periods periods = study.periods() ? *study.periods() : givenPeriods(study);
    // Where the drives take turns, the others rest in that period.
    const Excerpt last = periods.whole.back();
    const auto loudest = std::ranges::max_element(study.drives, {}, [&](const Drive& drive) {
        return varianceOf(recording.samplesOf(drive.series, last)) / drive.levels.peak() /
               drive.levels.peak();
    });
    const std::string recognised = fmt::format(
        "{}, {} of {:.6g} s", study.drives.empty() ? "Constant" : nameOfPeriod(recording, *loudest, last),
        counted(periods.whole.size(), "period"), static_cast<double>(periods.length) / recording.rate);
    std::size_t rest = 0;
    for (std::size_t run = 0; run < recording.runs; ++run)
        rest += recording.wholeRun(run).samples;
    rest -= periods.whole.size() * periods.length;
    std::vector<Finding> findings;
    const bool settled = !study.mayMend() || keepSoundPeriods(study, periods.whole, findings);
    const std::size_t inRow = periodsInRow(study, periods);
    Cut cut{inRow * periods.length};
    for (std::size_t first = 0; inRow > 0 && first + inRow <= periods.whole.size(); ++first)
        if (const Excerpt& period = periods.whole[first];
            period.run == periods.whole[first + inRow - 1].run &&
            period.start + cut.length == periods.whole[first + inRow - 1].end()) {
            cut.rows.push_back({period.run, period.start, cut.length});
            first += inRow - 1;
        }
    if (cut.rows.empty())
        throw MethodUnsuited(
            fmt::format("The test signal repeats every {} samples, so it has no whole periods in "
                        "segments of {}.",
                        periods.length, study.settings.segment.value_or(0)));
    if (study.mayMend() && study.settings.detrend == Detrend::Mean)
        cut.slopes = driftOfChannels(recording, periods.whole);
    Estimate made = transformRows(study, cut);
    made.batch.findings = std::move(findings);
    made.provenance.recognised = recognised;
    made.mayHoldTransient = !settled;
    if (study.periods())
        made.provenance.driven = linesThatRepeat(made.batch, cut);
    // The periods in a row add their rounding in phase.
    made.provenance.rounding = study.roundingOver(periods.length * inRow * inRow);
    made.provenance.marks = made.batch.rowOrigins;
    made.notes.insert(made.notes.begin(),
                      fmt::format("A row is {} of {} samples.",
                                  inRow == 1 ? "a whole period" : counted(inRow, "whole period"),
                                  grouped(periods.length)));
    if (rest > 0)
        made.notes.push_back(
            fmt::format("{} lie in no whole period and are left out.", counted(rest, "sample")));
    return made;
}

} // namespace

const Method periodsMethod{"periods", "whole periods", whyPeriods, makePeriods};

} // namespace pagefit
