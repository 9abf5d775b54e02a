#include "compute/base/chance.h"
#include "compute/base/order_statistics.h"
#include "compute/base/wording.h"
#include "compute/estimate/transform.h"
#include "compute/estimate/window.h"
#include "compute/pages/places.h"

#include <fmt/core.h>

#include <numbers>

namespace pagefit {
namespace {

/// The share of its first amplitude that a response may keep at the end of its row.
constexpr double diedAway = 0.02;
/// A response that keeps a share of its amplitude lowers its peak by as much, and this one is plain to see.
constexpr double plainlyRinging = 2.5 * diedAway;
/// Noise has this many times its median power on one line in a billion.
constexpr double powerBeyondNoise = 30;

struct HitRows {
    Cut cut;
    std::vector<Hit> hits; ///< one for each row
    bool inOneRun = false; ///< some hit follows another
    double stillRinging =
        0; ///< the amplitude at the rows' end beside the greatest; 0 where only noise is left
};

/// The variance of an output in each of `parts` equal parts of the rows.
std::vector<double> decayOf(const Recording& recording, const TimeSeries& output, const Cut& cut,
                            std::size_t parts)
{
    std::vector<double> decay(parts);
    const std::size_t count = cut.length / parts;
    for (const Excerpt& row : cut.rows)
        for (std::size_t part = 0; part < parts && row.samples == cut.length; ++part)
            if (const double variance = varianceOf(
                    std::span(output.samples).subspan(recording.indexOf(row) + part * count, count));
                std::isfinite(variance))
                decay[part] += variance;
    return decay;
}

/// The share of its amplitude that a mode keeps to the end of the rows, however weak it is beside the others.
/// It shows as a line that stands out in the last quarter of the rows, and is weaker there than in the
/// second, as hum is not.
double ringingOfWeakModes(const Study& study, const TimeSeries& output, const Cut& cut)
{
    const std::size_t length = cut.length / 4;
    Cut quarters{length, {}, Window::Hann};
    for (const Excerpt& row : cut.rows)
        for (const std::size_t quarter : {1, 3})
            quarters.rows.push_back({row.run, row.start + quarter * length, length});
    const std::size_t lines = length / 2 + 1;
    // The noise is the median of this many lines on each side.
    constexpr std::size_t reach = 12;
    if (lines < 2 * reach + 8)
        return 0;
    Buffer<Complex> spectra(lines * quarters.rows.size());
    transformColumns(study.recording, quarters, Detrend::Linear,
                     {{{output.samples.data(), spectra.data(), quarters.rows.size()}}}, {});
    std::vector<double> early(lines);
    std::vector<double> late(lines);
    for (std::size_t cell = 0; cell < spectra.size(); ++cell)
        (cell % 2 == 0 ? early : late)[cell / quarters.rows.size()] += std::norm(spectra[cell]);
    if (!std::isfinite(early[0] + late[0]))
        return 0;
    double left = 0;
    for (std::size_t line = 3; line + 1 < lines; ++line) {
        const auto around = std::span(late).subspan(
            std::min(line - std::min(line, reach), lines - (2 * reach + 1)), 2 * reach + 1);
        const double noise = medianOf(std::vector(around.begin(), around.end()));
        // Noise moves each of two amplitudes by its own, and hum wavers by a twentieth.
        constexpr double mostMoves = 4;
        constexpr double waverOfHum = 0.05;
        if (late[line] > powerBeyondNoise * noise && late[line] >= std::max(late[line - 1], late[line + 1]) &&
            std::sqrt(early[line]) - std::sqrt(late[line]) >
                mostMoves * std::sqrt(noise / static_cast<double>(cut.rows.size())) +
                    waverOfHum * std::sqrt(late[line]))
            left = std::max(left, late[line] / early[line]);
    }
    // The ratio of the powers over half a row is that of the amplitudes over a whole one.
    return left;
}

void setRowLength(Cut& cut, std::size_t length)
{
    cut.length = length;
    for (Excerpt& row : cut.rows)
        row.samples = std::min(row.samples, length);
}

HitRows cutAtHits(Study& study)
{
    // Fewer samples leave a variance unsure by over half.
    constexpr std::size_t leastBefore = 8;
    // A pretrigger leaves three quarters of the run for the response.
    constexpr std::size_t partsOfPretrigger = 4;
    const Recording& recording = study.recording;
    const std::vector<Hit>& hits = study.hits();
    HitRows made{.cut = {.offsetIsMedian = true}};
    made.inOneRun = std::ranges::adjacent_find(hits, {}, &Hit::run) != hits.end();
    // A recorder that was triggered by the hit has made the cut already, with the hit in its first quarter.
    const bool triggered = !made.inOneRun && std::ranges::all_of(hits, [&](const Hit& hit) {
        return partsOfPretrigger * hit.onset < recording.samples;
    });
    // The row starts before the foot of the pulse, and before what a linear-phase filter puts ahead of it.
    constexpr std::size_t samplesAhead = 16;
    const auto startOf = [&](const Hit& hit) {
        return triggered ? 0 : hit.onset - std::min(hit.onset, samplesAhead + 2 * hit.width);
    };
    std::vector<double> room;
    for (std::size_t index = 0; index < hits.size(); ++index) {
        const bool last = index + 1 == hits.size() || hits[index + 1].run != hits[index].run;
        const std::size_t end = last ? recording.wholeRun(hits[index].run).samples
                                     : std::max(startOf(hits[index + 1]), hits[index].onset);
        room.push_back(static_cast<double>(end - startOf(hits[index])));
    }
    // A hit with half the usual room would cost all others their resolution, or be cut short itself.
    std::vector<double> sorted = room;
    std::ranges::sort(sorted);
    const double least = sorted[(sorted.size() - 1) / 2 + (sorted.size() == 2 ? 1 : 0)] / 2;
    for (std::size_t index = 0; index < hits.size(); ++index)
        if (room[index] >= least) {
            made.hits.push_back(hits[index]);
            made.cut.rows.push_back(
                {hits[index].run, startOf(hits[index]), static_cast<std::size_t>(room[index])});
        }
    const auto shortest = static_cast<std::size_t>(*std::ranges::lower_bound(sorted, least));
    setRowLength(made.cut, study.settings.segment.value_or(triggered ? shortest : shortest / 2 * 2));

    for (const TimeSeries& output : recording.outputs) {
        const std::vector<double> decay = decayOf(recording, output, made.cut, 16);
        const double end = (decay[14] + decay[15]) / 2;
        const double left = std::sqrt(end / std::ranges::max(decay));
        // Noise is as strong at the end as in the middle. A mode with this much of its power left there still
        // has half of its first amplitude; one with more counts as level.
        constexpr double mostOfMiddle = 0.6;
        constexpr double leastOfLevel = 0.3;
        const bool decaying = end < mostOfMiddle * (decay[7] + decay[8]) / 2;
        const std::size_t first = made.hits.front().run * recording.samples;
        const auto before =
            std::span(output.samples).subspan(first, std::max<std::size_t>(hits.front().onset, 1));
        // With hardly any damping the output stays level, like one that never rose over its noise.
        if (decaying || (left > leastOfLevel && before.size() >= leastBefore &&
                         end > powerBeyondNoise * varianceOf(before)))
            made.stillRinging = std::max(made.stillRinging, left);
        if (std::ranges::all_of(made.cut.rows, [&](Excerpt row) { return row.samples == made.cut.length; }))
            made.stillRinging = std::max(made.stillRinging, ringingOfWeakModes(study, output, made.cut));
    }
    return made;
}

/// Then each row begins with the tail of the one before, which no window takes out.
bool ringsIntoNext(const HitRows& rows)
{
    return rows.inOneRun && rows.stillRinging > 2 * plainlyRinging;
}

/// Noise all along a row weighs against one short pulse, and makes X too low. Where that could matter, the
/// input is gated just above its noise.
std::vector<double> gatesFor(const Study& study, const HitRows& rows)
{
    // At 0 Hz. Where the pulse is 20 dB down, X is then 1% too low.
    constexpr double mostBias = negligibleEffect / 100;
    std::vector<double> gates(study.recording.inputs.size());
    for (std::size_t input = 0; input < gates.size() && study.recording.references.empty(); ++input) {
        const Levels& levels = study.levels[input];
        const double area = levels.peak() * static_cast<double>(rows.hits.front().width) / 2;
        if (levels.isSpiky() &&
            levels.noise * levels.noise * static_cast<double>(rows.cut.length) > mostBias * area * area)
            gates[input] = surelyBeyondChance * levels.noise;
    }
    return gates;
}

/// Noise counts most where the window is high, so the errors of neighbouring lines are alike.
double roughnessUnder(std::span<const double> window)
{
    double passed = 0;
    double all = 0;
    for (std::size_t i = 0; i < window.size(); ++i) {
        const double angle = std::numbers::pi * static_cast<double>(i) / static_cast<double>(window.size());
        passed += window[i] * window[i] * std::pow(2 * std::sin(angle), 12);
        all += window[i] * window[i];
    }
    // What the sixth difference passes of white noise.
    constexpr double ofWhite = 924;
    return passed / all / ofWhite;
}

void findFaultyHits(const Study& study, const HitRows& rows, Estimate& made)
{
    const Recording& recording = study.recording;
    // A bounce adds only noise, which the bands show where clean hits fill its gaps.
    const bool outnumbered = 2 * std::ranges::count(rows.hits, 0.0, &Hit::bounce) > std::ssize(rows.hits);
    for (std::size_t row = 0; row < rows.hits.size(); ++row) {
        const Hit& hit = rows.hits[row];
        if (hit.bounce == 0)
            continue;
        const double delay = static_cast<double>(hit.bounceAt - hit.onset) / recording.rate;
        made.batch.findings.push_back(
            {FindingKind::DoubleHit,
             outnumbered ? Severity::Note : Severity::Caution,
             "The hammer bounced.",
             fmt::format(
                 "{} has a second pulse of {:.0f}% after {:.3g} ms. Its force is weak every {:.3g} Hz, where "
                 "this hit adds mostly noise. Leave it out, or hit again.",
                 describeRow(made.batch, row), 100 * hit.bounce, 1000 * delay, 1 / delay),
             {.rows = {row},
              .stretches = {recording.stretchOf({hit.run, hit.onset, hit.bounceAt - hit.onset + 1})}}});
    }
    const bool tapered = rows.cut.window == Window::Hann || rows.cut.window == Window::FlatTop;
    if (tapered || (rows.cut.window == Window::None && rows.stillRinging > plainlyRinging))
        made.batch.findings.push_back(
            {FindingKind::Impact,
             Severity::Fault,
             "The window does not suit these hits.",
             tapered ? "It takes away the hit and the start of the response, so X is far off."
                     : "The response has not died away by the end of its row, so peaks leak.",
             {},
             switchTo(impactsMethod, study.settings)});
    else if (ringsIntoNext(rows))
        made.batch.findings.push_back(
            {FindingKind::Impact,
             Severity::Fault,
             "The hits follow too closely.",
             fmt::format(
                 "The response still has {:.0f}% of its amplitude when the next hit comes, which spoils "
                 "the peaks. The local method allows for that; or wait longer between hits.",
                 100 * rows.stillRinging),
             {},
             switchTo(localMethod, study.settings)});
}

std::string whyImpacts(Study& study)
{
    if (study.hits().empty() || study.settings.overlap.value_or(0) != 0 || ringsIntoNext(cutAtHits(study)))
        return {};
    return "The input is a few short pulses, and each hit is an experiment.";
}

Estimate makeImpacts(Study& study)
{
    // The decay is judged in as many parts.
    constexpr std::size_t shortestRow = 16;
    if (study.hits().empty())
        throw MethodUnsuited(
            "The input holds no hits: its energy does not lie in short pulses that move an output.");
    if (study.settings.overlap.value_or(0) != 0)
        throw MethodUnsuited("Hits do not overlap.");
    HitRows rows = cutAtHits(study);
    Cut& cut = rows.cut;
    if (cut.length < shortestRow || cut.length > study.recording.samples)
        throw MethodUnsuited(
            fmt::format("Rows of {} samples cannot hold the response to a hit.", cut.length));
    cut.window =
        study.settings.window.value_or(rows.stillRinging > diedAway ? Window::Exponential : Window::None);
    if (!study.settings.window && cut.window == Window::Exponential)
        cut.windowEnd = exponentialWindowEnd / rows.stillRinging;

    if (study.settings.detrend == Detrend::Mean && !study.settings.window)
        cut.inputGates = gatesFor(study, rows);

    Estimate made = transformRows(study, cut);
    if (std::ranges::any_of(cut.inputGates, [](double level) { return level > 0; }))
        made.notes.emplace_back("The force is noisy, so it counts as 0 between its pulses.");
    made.provenance.rows = Subject::Hits;
    made.provenance.recognised = "Hammer, " + counted(rows.hits.size(), "hit");
    made.provenance.roughness = roughnessUnder(windowValues(cut.window, cut.length, cut.windowEnd));
    // Hits differ, so a residual shows their rounding. Without one, it is as smooth as the response.
    if (rows.hits.size() == study.recording.inputs.size())
        made.provenance.rounding = study.roundingOver(cut.length);
    for (const Hit& hit : rows.hits)
        made.provenance.marks.push_back(study.recording.stretchOf({hit.run, hit.onset, hit.width}));
    made.notes.insert(made.notes.begin(), fmt::format("A row is a hit and its response, {} samples in all.",
                                                      grouped(cut.length)));
    if (const std::size_t dropped = study.hits().size() - rows.hits.size(); dropped > 0)
        made.notes.push_back(
            fmt::format("Left out for lack of time to ring down: {}.", counted(dropped, "hit")));
    findFaultyHits(study, rows, made);
    return made;
}

} // namespace

const Method impactsMethod{"impacts", "a row for each hit", whyImpacts, makeImpacts};

} // namespace pagefit
