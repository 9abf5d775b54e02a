#pragma once

#include "io/results/contents/contents.h"
#include "io/results/contents/summary.h"
#include "io/run/series.h"

/// What a series gives to scripts, to files and to people.
namespace pagefit {

[[nodiscard]] Json seriesJson(const Series& series, const Dialect& dialect = {});
/// A member is a page. Arrays may be empty. Tracks count from `firstIndex`.
[[nodiscard]] Dataset seriesDataset(const Series& series, std::size_t firstIndex);

using TextTable = std::vector<std::vector<std::string>>;

/// "speed (rpm)"
[[nodiscard]] std::string orderTitle(const Series& series);
/// "6,000 rpm", "2026-03-14", "month 3", or its name.
[[nodiscard]] std::string memberLabel(const Series& series, const Member& member);
/// Its error, a peak over the limit, or else its gravest finding.
[[nodiscard]] Answer memberVerdict(const Member& member);

/// Whether each axis is within the limit. Nothing without a limit or a loop.
[[nodiscard]] std::optional<Answer> acceptanceOf(std::span<const Member> members,
                                                 std::optional<double> peakLimit);
/// A heading, and the peak and the margins of each axis of each member, with the result where there is a
/// limit.
[[nodiscard]] TextTable loopTable(const Series& series);
/// A heading, and for each track where it starts and ends, and whether that is more than chance.
[[nodiscard]] TextTable trackTable(const Series& series);
/// "Mode 3 fell by 1.5%." for each that changed, and the critical speeds.
[[nodiscard]] std::vector<std::string> seriesSentences(const Series& series);

/// All of it as plain text.
[[nodiscard]] std::string seriesText(const Series& series);

} // namespace pagefit
