#include "compute/base/wording.h"
#include "io/results/contents/series_contents.h"

#include <fmt/core.h>

#include <utility>

namespace pagefit {
namespace {

std::string rpmText(double speed)
{
    return grouped(static_cast<std::size_t>(std::llround(speed))) + " rpm";
}

/// "fell by 1.5%". Where it has returned, the ends do not tell how far it moved.
std::string movementText(const Track& track, double Sighting::*value, double Sighting::*error)
{
    const double from = track.first().*value;
    const double to = track.last().*value;
    const auto percent = [&](double change) {
        const double share = 100 * std::abs(change / from);
        return share < 10 ? fmt::format("{:.2g}%", share) : fmt::format("{:.0f}%", share);
    };
    double low = from;
    double high = from;
    for (const std::optional<Sighting>& seen : track.members)
        if (seen) {
            low = std::min(low, (*seen).*value);
            high = std::max(high, (*seen).*value);
        }
    if (2 * std::abs(to - from) < high - low ||
        std::abs(to - from) < 2 * std::hypot(track.first().*error, track.last().*error))
        return "varied by " + percent(high - low);
    return (to < from ? "fell by " : "rose by ") + percent(to - from);
}

/// To follow "Mode 3".
std::string changeText(const Track& track)
{
    std::vector<std::string> parts;
    if (track.frequencyChanged)
        parts.push_back(movementText(track, &Sighting::frequency, &Sighting::frequencyError));
    if (track.dampingChanged && track.resonates())
        parts.push_back("its damping " + movementText(track, &Sighting::damping, &Sighting::dampingError));
    else if (track.dampingChanged && parts.empty())
        parts.emplace_back("its damping changed");
    return parts.size() == 2 ? parts[0] + ", and " + parts[1] : listed(parts);
}

std::string resultWord(std::optional<bool> within)
{
    return !within ? "not judged" : *within ? "pass" : "FAIL";
}

} // namespace

std::string orderTitle(const Series& series)
{
    return series.bySpeed() ? "speed (rpm)" : series.by == "name" ? "member" : series.by;
}

std::string memberLabel(const Series& series, const Member& member)
{
    if (!member.value || !member.outcome || series.by == "name")
        return member.name;
    return series.bySpeed()      ? rpmText(*member.value)
           : series.by == "date" ? member.outcome->response.conditions.date
                                 : fmt::format("{} {:g}", series.by, *member.value);
}

Answer memberVerdict(const Member& member)
{
    if (!member.error.empty() || !member.outcome)
        return {Tone::Bad, member.outcome ? "It is not followed." : "It could not be read.", member.error};
    const Outcome& outcome = *member.outcome;
    const std::vector<Finding> findings = outcome.findings();
    const Severity gravest = findings.empty() ? Severity::Note : findings.front().severity;
    const std::optional<Answer> accepted = acceptanceOf({&member, 1}, outcome.analysis.loop.peakLimit);
    if (accepted && accepted->tone == Tone::Bad && gravest != Severity::Fault)
        return {Tone::Bad, "Over the limit.", accepted->detail};
    if (gravest == Severity::Note)
        return {Tone::Good, "Sound."};
    const Finding& finding = *std::ranges::find(findings, false, &Finding::folded);
    return {gravest == Severity::Fault ? Tone::Bad : Tone::Caution, finding.headline, finding.message};
}

std::optional<Answer> acceptanceOf(std::span<const Member> members, std::optional<double> peakLimit)
{
    std::size_t axes = 0;
    std::size_t over = 0;
    std::size_t open = 0;
    double greatest = 0;
    for (const Member& member : members) {
        if (!member.outcome || !member.outcome->loop || !peakLimit) {
            ++open;
            continue;
        }
        for (const LoopAxis& axis : member.outcome->loop->axes) {
            const std::optional<bool> within = member.outcome->isWithinLimit(axis);
            ++axes;
            open += within ? 0 : 1;
            over += within.value_or(true) ? 0 : 1;
            greatest = std::max(greatest, within ? axis.peak.value : 0);
        }
    }
    if (axes == 0 || !peakLimit)
        return std::nullopt;
    const std::string highest = fmt::format("The highest is {:.3g}.", greatest);
    if (over > 0)
        return Answer{Tone::Bad, "Failed",
                      fmt::format("{} of {} {} over your limit of {:g}. {}", over,
                                  counted(axes, "sensitivity peak"), over == 1 ? "is" : "are", *peakLimit,
                                  highest)};
    if (open > 0)
        return Answer{
            Tone::Caution, "Not decided",
            fmt::format(
                "No sensitivity peak was found over your limit of {:g}, but not all were measured soundly.",
                *peakLimit)};
    return Answer{
        Tone::Good, "Passed",
        fmt::format("Every sensitivity peak is within your limit of {:g}. {}", *peakLimit, highest)};
}

TextTable loopTable(const Series& series)
{
    const bool judged = series.analysis.loop.peakLimit.has_value();
    TextTable rows{{series.bySpeed() ? "Speed" : "Member", "Axis", "Peak of S", "at (Hz)", "Phase margin",
                    "Gain margin", "Result"}};
    for (const Member& member : series.members) {
        std::string label = memberLabel(series, member);
        const auto addRow = [&](const std::string& name, const LoopFigure& peak) {
            rows.push_back({std::exchange(label, {}), name,
                            fmt::format("{:.2f} ± {:.2f}", peak.value, std::ceil(196 * peak.error) / 100),
                            fmt::format("{:.{}f}", peak.hertz,
                                        peak.hertz < 10     ? 2
                                        : peak.hertz < 1000 ? 1
                                                            : 0),
                            "", "", ""});
        };
        if (!member.outcome || !member.outcome->loop) {
            rows.push_back({label, member.outcome ? "no loop" : "not read", "", "", "", "", resultWord({})});
            continue;
        }
        const Loop& loop = *member.outcome->loop;
        for (const LoopAxis& axis : loop.axes) {
            addRow(axis.name, axis.peak);
            std::vector<std::string>& row = rows.back();
            row[4] = axis.phaseMargin ? fmt::format("{:.1f}°", axis.phaseMargin->value) : "–";
            row[5] = axis.gainMargin ? fmt::format("+{:.1f}", axis.gainMargin->value) : "";
            if (axis.lowGainMargin)
                row[5] += fmt::format("{}−{:.1f}", axis.gainMargin ? ", " : "", axis.lowGainMargin->value);
            row[5] += row[5].empty() ? "–" : " dB";
            row[6] = resultWord(member.outcome->isWithinLimit(axis));
        }
        if (loop.axes.size() > 1)
            addRow("all together", loop.singularPeak);
    }
    for (std::vector<std::string>& row : rows)
        row.resize(row.size() - (judged ? 0 : 1));
    if (std::ranges::none_of(series.members,
                             [](const Member& member) { return member.outcome && member.outcome->loop; }))
        rows.resize(1);
    return rows;
}

TextTable trackTable(const Series& series)
{
    const bool whirls =
        std::ranges::any_of(series.tracks, [](const Track& track) { return track.whirl != Whirl::None; });
    const auto followed =
        std::ranges::count_if(series.members, [](const Member& member) { return member.error.empty(); });
    TextTable rows{{"Mode", "Whirl", "First (Hz)", "Last (Hz)", "Damping (%)", "Change"}};
    for (const Track& track : series.tracks) {
        const auto seen =
            std::ranges::count_if(track.members, [](const auto& one) { return one.has_value(); });
        std::string change = seen < 2 ? "" : track.changed() ? changeText(track) : "none beyond chance";
        if (seen < followed)
            change += fmt::format("{}seen in {} of {}", change.empty() ? "" : "; ", seen, followed);
        const double damping = track.last().damping;
        rows.push_back({std::to_string(rows.size()), whirlName(track.whirl),
                        withInterval(track.first().frequency, track.first().frequencyError),
                        withInterval(track.last().frequency, track.last().frequencyError),
                        track.resonates()
                            ? fmt::format("{:.3g} → {:.3g}", 100 * track.first().damping, 100 * damping)
                        : damping < 0 ? "unstable"
                                      : "no peak",
                        change});
    }
    for (std::size_t row = 0; row < rows.size() && !whirls; ++row)
        rows[row].erase(rows[row].begin() + 1);
    return rows;
}

std::vector<std::string> seriesSentences(const Series& series)
{
    std::vector<std::string> sentences;
    // With the speed, every mode is meant to change.
    if (series.bySpeed()) {
        for (const auto& [speed, track] : series.criticalSpeeds)
            sentences.push_back(
                fmt::format("Mode {} meets the speed at {}: a critical speed.", track + 1, rpmText(speed)));
        if (sentences.empty())
            sentences.emplace_back("No forward mode was found to meet the speed between the members.");
        return sentences;
    }
    for (std::size_t index = 0; index < series.tracks.size(); ++index)
        if (const Track& track = series.tracks[index]; track.changed())
            sentences.push_back(fmt::format("Mode {}{} {}.", index + 1, track.frequencyChanged ? "" : ":",
                                            changeText(track)));
    if (sentences.empty() && series.members.size() > 1 && !series.tracks.empty())
        sentences.emplace_back("No mode changed by more than chance.");
    return sentences;
}

std::string seriesText(const Series& series)
{
    TextTable members{{"Member", series.by == "name" ? "" : "By " + series.by, "Verdict"}};
    for (const Member& member : series.members) {
        const Answer verdict = memberVerdict(member);
        members.push_back({member.name,
                           series.by == "name" || !member.value ? "" : memberLabel(series, member),
                           member.error.empty() ? verdict.headline : member.error});
    }
    std::string text = tableText(members);
    for (const TextTable& table : {loopTable(series), trackTable(series)})
        if (table.size() > 1)
            text += '\n' + tableText(table);
    text += "The intervals are of 95%.\n\n";
    for (const std::string& sentence : seriesSentences(series))
        text += sentence + '\n';
    if (const std::optional<Answer> accepted = acceptanceOf(series.members, series.analysis.loop.peakLimit))
        text += accepted->headline + ". " + accepted->detail + '\n';
    return text;
}

} // namespace pagefit
