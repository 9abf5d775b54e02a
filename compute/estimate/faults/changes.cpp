#include "compute/estimate/faults/changes.h"

#include "compute/base/chance.h"
#include "compute/base/order_statistics.h"
#include "compute/base/wording.h"
#include "compute/estimate/faults/gaps.h"
#include "compute/estimate/local/local_fit.h"
#include "compute/estimate/many_samples.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

/// A jump or a kink is spread over this many samples on each side by an anti-aliasing filter.
constexpr std::size_t samplesOfInstant = 8;

struct Instant {
    Excerpt around;
    double deviations = 0;
};

/// For each residual, where its second difference is greatest.
std::vector<Instant> loudestInstants(const Recording& recording, std::span<const Excerpt> pieces,
                                     std::span<const SampleArray> residuals)
{
    std::vector<const SampleArray*> series(residuals.size());
    std::ranges::transform(residuals, series.begin(), [](const SampleArray& one) { return &one; });
    std::vector<BendTally> bends(series.size());
    std::size_t count = 0;
    for (const Excerpt& piece : pieces) {
        // The ends hold what is left of the transient.
        const std::size_t margin = std::max(piece.samples / 16, samplesOfInstant);
        if (piece.samples <= 2 * margin)
            continue;
        const std::size_t first = recording.indexOf(piece);
        const auto own = tallyOf<BendTally>(series, first + margin, first + piece.samples - margin);
        for (std::size_t output = 0; output < own.size(); ++output)
            bends[output].add(own[output]);
        count += piece.samples - 2 * margin;
    }
    std::vector<Instant> instants(bends.size());
    for (std::size_t output = 0; output < bends.size(); ++output)
        if (const auto [power, greatest, place] = bends[output]; power > 0)
            instants[output] = {{place / recording.samples, place % recording.samples - samplesOfInstant,
                                 2 * samplesOfInstant},
                                greatest / std::sqrt(power / static_cast<double>(count))};
    return instants;
}

/// What lies before the instant, and what after.
std::array<std::vector<Excerpt>, 2> sidesOf(std::span<const Excerpt> pieces, Excerpt instant)
{
    std::array<std::vector<Excerpt>, 2> sides;
    for (const Excerpt& piece : pieces)
        if (touchesAny(piece, {&instant, 1})) {
            sides[0].push_back({piece.run, piece.start, instant.start - piece.start});
            sides[1].push_back({piece.run, instant.end(), piece.end() - instant.end()});
        } else {
            sides.at(sides[1].empty() ? 0 : 1).push_back(piece);
        }
    for (std::vector<Excerpt>& side : sides)
        std::erase_if(side, [](Excerpt piece) { return piece.samples < 2 * samplesOfInstant; });
    return sides;
}

/// By how much the two fits of an output differ on the usual line, if most of the lines that both measure
/// well show it; otherwise 0.
double shareOfChange(const Fit& first, const Fit& second, std::size_t output)
{
    // The 95% band is under two standard errors, so these lines show a change of a fifth.
    constexpr double widestErrors = 0.1;
    // Two narrow windows, whose errors are independent.
    constexpr std::size_t leastLines = 32;
    std::vector<double> shares;
    std::size_t apart = 0;
    for (std::size_t page = 0; page < first.shape.pages; ++page)
        for (std::size_t input = 0;
             input < first.shape.columns && first.excited[page] != 0 && second.excited[page] != 0; ++input) {
            const std::size_t entry = first.entry(page, input, output);
            const double size = std::max(std::abs(first.x[entry]), std::abs(second.x[entry]));
            const double errors = first.standardError[entry] + second.standardError[entry];
            if (!(errors < widestErrors * size))
                continue;
            const double change = std::abs(second.x[entry] - first.x[entry]);
            shares.push_back(change / size);
            apart += change > 2 * errors ? 1 : 0;
        }
    return shares.size() >= leastLines && 2 * apart > shares.size() ? medianOf(std::move(shares)) : 0;
}

std::size_t samplesIn(std::span<const Excerpt> pieces)
{
    std::size_t count = 0;
    for (const Excerpt& piece : pieces)
        count += piece.samples;
    return count;
}

} // namespace

void findChange(const Study& study, std::span<const Excerpt> pieces, std::span<const double> places,
                std::span<const SampleArray> residuals, std::span<const Excerpt> rows,
                std::vector<Finding>& findings)
{
    const Recording& recording = study.recording;
    const std::vector<Instant> instants = loudestInstants(recording, pieces, residuals);
    const auto loudest = std::ranges::max_element(instants, {}, &Instant::deviations);
    if (!(loudest->deviations > neverByChance))
        return;
    const auto sides = sidesOf(pieces, loudest->around);
    if (narrowestHalfWidth(recording, sides[0]) == 0 || narrowestHalfWidth(recording, sides[1]) == 0)
        return;
    const auto fitOf = [&](std::span<const Excerpt> side) {
        return fitLocally(recording, transformPieces(study, side, false), places, study.progress);
    };
    const auto output = static_cast<std::size_t>(loudest - instants.begin());
    const double change = shareOfChange(fitOf(sides[0]), fitOf(sides[1]), output);
    // Each side is then off by half of it.
    if (change < 2 * negligibleEffect)
        return;

    const double before = shareOf(samplesIn(sides[0]), samplesIn(pieces));
    const std::vector<Excerpt>& shorter = sides.at(before < 0.5 ? 0 : 1);
    const std::string& name = recording.outputs[output].channel.name;
    Evidence evidence{.channels = {name}, .stretches = {recording.stretchOf(loudest->around)}};
    for (std::size_t row = 0; row < rows.size(); ++row)
        if (touchesAny(rows[row], shorter) || touchesAny(rows[row], {&loudest->around, 1}))
            evidence.rows.push_back(row);
    findings.push_back(
        {.kind = FindingKind::Groups,
         .headline = "The system changed during the measurement.",
         .message = fmt::format(
             "'{}' jumps at {:.4g} s{}, and its response differs by {} between the two sides, as from "
             "another "
             "range or a slipped sensor. X is a blend that is true of neither. Exclude the {} side.",
             name, recording.secondsAt(loudest->around.start + samplesOfInstant),
             recording.runs > 1 ? fmt::format(" of run {}", loudest->around.run + 1) : "", asPercent(change),
             before < 0.5 ? "earlier" : "later"),
         .evidence = std::move(evidence),
         .effect = change * std::sqrt(before * (1 - before))});
}

} // namespace pagefit
