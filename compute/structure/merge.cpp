#include "compute/structure/merge.h"

#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/base/wording.h"
#include "compute/response/units.h"
#include "compute/structure/points.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace pagefit {
namespace {

/// Where a part's channel goes, and what turns its numbers into those of that place.
struct Slot {
    std::size_t index = 0;
    double factor = 1;
};

/// The inputs, or the outputs, of all parts.
struct MergedSide {
    std::vector<Channel> channels;
    std::vector<std::vector<Slot>> slots; ///< for each part
};

MergedSide mergeSide(std::span<const Response> parts, std::vector<Channel> Response::*side)
{
    MergedSide merged;
    std::multimap<Point, std::size_t> known;
    std::vector<std::size_t> uses;
    std::size_t measured = 0;
    for (const Response& part : parts) {
        std::vector<Slot>& slots = merged.slots.emplace_back();
        measured += part.hertz.empty() ? 0 : 1;
        for (const Channel& channel : part.*side) {
            const Point point = pointOf(channel);
            std::optional<Slot> slot;
            // One point may carry several sensors.
            for (auto [same, end] = known.equal_range(point.withoutSign()); same != end && !slot; ++same) {
                const Channel& first = merged.channels[same->second];
                const auto factor = first.unit == channel.unit ? 1 : conversion(channel.unit, first.unit);
                if (factor && std::ranges::count(slots, same->second, &Slot::index) == 0)
                    slot = {same->second, *factor * point.sign() * pointOf(first).sign()};
            }
            if (!slot) {
                slot = {merged.channels.size()};
                known.emplace(point.withoutSign(), slot->index);
                merged.channels.push_back(channel);
                uses.push_back(0);
            }
            ++uses[slot->index];
            slots.push_back(*slot);
        }
    }
    const std::vector<double> factors = toCommonUnits(merged.channels);
    for (std::vector<Slot>& slots : merged.slots)
        for (Slot& slot : slots)
            slot.factor *= factors[slot.index];
    for (std::size_t index = 0; index < factors.size(); ++index) {
        Channel& channel = merged.channels[index];
        if (factors[index] != 1)
            channel.unit = std::ranges::find_if(merged.channels, [&](const Channel& first) {
                               return conversion(channel.unit, first.unit).has_value();
                           })->unit;
        if (uses[index] < measured && channel.node != 0)
            channel.name = pointName(pointOf(channel));
    }
    return merged;
}

std::vector<std::uint8_t> usableInMost(std::span<const Response> parts, std::size_t lines)
{
    std::vector<std::ptrdiff_t> votes(lines);
    for (const Response& part : parts)
        for (std::size_t line = 0; line < part.usable.size(); ++line)
            votes[line] += part.usable[line] != 0 ? 1 : -1;
    std::vector<std::uint8_t> usable(lines);
    std::ranges::transform(votes, usable.begin(), [](std::ptrdiff_t vote) { return vote >= 0; });
    return usable;
}

void mergeValues(std::span<const Response> parts, const MergedSide& inputs, const MergedSide& outputs,
                 Response& merged)
{
    const std::size_t entries = merged.entries();
    std::vector<Complex> x(merged.hertz.size() * entries);
    std::vector<double> errors(x.size());
    std::vector<double> radii(x.size());
    parallelFor(merged.hertz.size(), 16, [&](std::size_t begin, std::size_t end) {
        std::vector<double> counts((end - begin) * entries);
        for (std::size_t index = 0; index < parts.size(); ++index) {
            const Response& part = parts[index];
            for (std::size_t line = begin; line < end && !part.hertz.empty(); ++line) {
                // What this part did not excite must not pass for measured.
                if (merged.usable[line] != 0 && part.usable[line] == 0)
                    continue;
                for (std::size_t own = 0; own < part.entries(); ++own) {
                    const Slot input = inputs.slots[index][own % part.inputs.size()];
                    const Slot output = outputs.slots[index][own / part.inputs.size()];
                    const std::size_t from = line * part.entries() + own;
                    const std::size_t to = merged.entry(line, input.index, output.index);
                    const double factor = output.factor / input.factor;
                    if (!std::isfinite(std::norm(part.x[from])))
                        continue;
                    ++counts[to - begin * entries];
                    x[to] += factor * part.x[from];
                    errors[to] += part.radius.empty() ? NAN : std::pow(factor * part.standardError[from], 2);
                    radii[to] += part.radius.empty() ? NAN : std::pow(factor * part.radius[from], 2);
                }
            }
        }
        for (std::size_t to = begin * entries; to < end * entries; ++to) {
            const double share = counts[to - begin * entries] > 0 ? 1 / counts[to - begin * entries] : NAN;
            x[to] *= share;
            errors[to] = share * std::sqrt(errors[to]);
            radii[to] = share * std::sqrt(radii[to]);
        }
    });
    merged.x = std::move(x);
    merged.setBands(std::move(errors), std::move(radii));
}

/// One for each kind and severity, in the words of the first visit that has it.
std::vector<Finding> findingsOfVisits(std::span<const Visit> visits)
{
    std::map<std::pair<FindingKind, Severity>, std::vector<std::pair<const Visit*, const Finding*>>> kinds;
    for (const Visit& visit : visits)
        for (const Finding& finding : visit.findings)
            if (auto& holders = kinds[{finding.kind, finding.severity}];
                holders.empty() || holders.back().first != &visit)
                holders.emplace_back(&visit, &finding);
    std::vector<Finding> findings;
    for (const auto& kind : kinds) {
        const auto& holders = kind.second;
        const auto [visit, first] = holders.front();
        // Every point has some weak lines, and keeps the note on them to itself.
        if (first->severity == Severity::Note && first->topic() == Topic::Fit)
            continue;
        Finding& finding = findings.emplace_back(*first);
        finding.message = fmt::format("At {} ({}): {}", visit->name, visit->origin, first->message);
        if (holders.size() == visits.size())
            finding.message += " So it is at every point.";
        else if (holders.size() > 1)
            finding.message +=
                fmt::format(" Likewise at {}.", firstFew(holders.size() - 1, [&](std::size_t index) {
                                return holders[index + 1].first->name;
                            }));
        finding.evidence = {.pages = first->evidence.pages};
        for (const auto& holder : holders)
            finding.evidence.channels.push_back(holder.first->name);
        // Each visit numbers its own rows.
        if (finding.remedy && std::ranges::count(finding.remedy->edits, "exclude-rows", &Edit::setting) > 0)
            finding.remedy.reset();
    }
    std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
    return findings;
}

} // namespace

bool canMerge(const Response& first, const Response& second)
{
    // The lines of stepped sines are measured, and text rounds them.
    const double slack = first.lineSpacing() / 100;
    return first.axis.unit == second.axis.unit &&
           std::abs(first.shaping.addedDecay - second.shaping.addedDecay) <=
               1e-6 * first.shaping.addedDecay &&
           (first.shaping.taperedSpacing > 0) == (second.shaping.taperedSpacing > 0) &&
           std::ranges::equal(first.hertz, second.hertz,
                              [&](double one, double other) { return std::abs(one - other) <= slack; });
}

Response mergeVisits(std::span<const Response> parts, std::span<Visit> visits)
{
    const auto first = std::ranges::find_if(parts, [](const Response& part) { return !part.hertz.empty(); });
    const MergedSide inputs = mergeSide(parts, &Response::inputs);
    const MergedSide outputs = mergeSide(parts, &Response::outputs);
    std::size_t measured = 0;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        visits[index].merged = !parts[index].hertz.empty();
        if (!visits[index].merged)
            continue;
        if (!canMerge(*first, parts[index]))
            throw InputError(
                fmt::format("{} and {} differ in their lines or in their window, so they make no one "
                            "response. Measure every point alike.",
                            visits[first - parts.begin()].origin, visits[index].origin));
        measured += parts[index].entries();
        visits[index].input = inputs.slots[index].front().index;
        visits[index].output = outputs.slots[index].front().index;
    }
    // Where hammer and sensors always move together, nothing ties one visit to the next.
    constexpr std::size_t sparsest = 16;
    if (inputs.channels.size() * outputs.channels.size() > sparsest * measured)
        throw InputError(
            fmt::format("The {} responses join {} inputs and {} outputs, so they make no matrix.", measured,
                        inputs.channels.size(), outputs.channels.size()),
            {{"Take the files as repeats", {{"roving", "none"}}}});
    Response merged = *first;
    merged.inputs = inputs.channels;
    merged.outputs = outputs.channels;
    merged.sensitivity.reset();
    merged.usable = usableInMost(parts, merged.hertz.size());
    merged.findings = findingsOfVisits(visits);
    mergeValues(parts, inputs, outputs, merged);
    return merged;
}

} // namespace pagefit
