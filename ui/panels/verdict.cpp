#include "ui/panels/verdict.h"

#include "compute/pages/places.h"
#include "ui/style/text.h"

namespace pagefit {
namespace {

QString leftOutText(const Solution& solution)
{
    QStringList phrases;
    for (const std::string& phrase : leftOut(solution))
        phrases.append(toQString(phrase));
    return phrases.isEmpty() ? QString() : "Left out: " + phrases.join("; ") + '.';
}

QString optionChangesText(const Batch& batch, const FitOptions& before, const FitOptions& after)
{
    QStringList changes;
    const auto addRows = [&](const char* verb, const std::set<std::size_t>& now,
                             const std::set<std::size_t>& earlier) {
        std::vector<std::size_t> rows;
        std::ranges::set_difference(now, earlier, std::back_inserter(rows));
        if (!rows.empty())
            changes.append(verb + toQString(describeRows(rows)));
    };
    addRows("excluded ", after.excludedRows, before.excludedRows);
    addRows("included ", before.excludedRows, after.excludedRows);
    if (before.outliers != after.outliers)
        changes.append(after.outliers == OutlierMode::Reject ? "rejected the outliers" : "kept the outliers");
    if (before.autoWeights != after.autoWeights)
        changes.append(after.autoWeights ? "weighed the experiments by their noise" : "weighed all alike");
    if (before.ignored != after.ignored)
        changes.append(after.ignored.empty() ? "counted the ignored lines again" : "ignored some lines");
    if (before.estimator != after.estimator)
        changes.append("changed the estimator, which leaves the residual that of H1");
    if (before.errors != after.errors)
        changes.append("took the bands from another source");
    if (before.band != after.band)
        changes.append(after.band ? "set the band to " + bandText(batch, *after.band) : "cleared the band");
    const QString text = changes.join(", ");
    return text.left(1).toUpper() + text.mid(1) + '.';
}

} // namespace

Statement statementOf(const Finding& finding)
{
    constexpr std::array tones{Tone::Note, Tone::Caution, Tone::Bad};
    return {tones.at(static_cast<std::size_t>(finding.severity)),
            toQString(finding.headline),
            toQString(finding.message),
            finding.evidence.empty() ? std::nullopt : std::optional(finding.evidence),
            finding.remedy,
            finding.topic()};
}

Statement headedStatement(Tone tone, std::string_view text)
{
    const std::size_t stop = text.find(". ");
    if (stop == std::string_view::npos)
        return {tone, toQString(text)};
    return {tone, toQString(text.substr(0, stop + 1)), toQString(text.substr(stop + 2))};
}

Verdict describeFit(const Solution& solution, PageCover cover)
{
    Verdict verdict{
        .computed =
            {Tone::Note, "A finished response",
             "It is shown as its file holds it. Without the measurement, nothing can be solved or checked."},
        .leftOut = leftOutText(solution)};
    for (const Finding& finding : solution.response.findings)
        if (!finding.folded && (finding.kind != FindingKind::Failed || !solution.fit))
            verdict.findings.append(statementOf(finding));
    if (!solution.input->visits.empty()) {
        const Answer points = verdictOfVisits(solution);
        verdict.computed = {points.tone, toQString(points.headline + '.'), toQString(points.detail)};
    }
    if (!solution.fit)
        return verdict;
    const Summary& summary = solution.fit->summary;
    const std::array answers = verdictOf(solution, solution.reduced->statistics.over(cover));
    for (std::size_t index = 0; Statement * shown : {&verdict.computed, &verdict.fitted, &verdict.measured}) {
        const Answer& answer = answers.at(index++);
        *shown = {answer.tone, toQString(answer.headline), toQString(answer.detail)};
    }
    if (const Finding* failed = summary.finding(FindingKind::Failed))
        verdict.computed.evidence = failed->evidence;
    if (solution.preview && verdict.measured.tone <= Tone::Note)
        verdict.measured = {Tone::Note, "Measurement not judged", "The search is still to come."};
    if (solution.preview)
        verdict.findings.append({Tone::Note, "Outliers have not been searched for yet.", {}});
    else if (verdict.findings.isEmpty() && summary.search.judgedPages > 0 && summary.marked.count == 0 &&
             summary.suspectRows.empty())
        verdict.findings.append({Tone::Note, "No outliers were found.", {}});
    return verdict;
}

std::optional<Statement> describeRefit(const Solution& solution, PageCover cover)
{
    if (!solution.before)
        return std::nullopt;
    const double before = solution.before->statistics.over(cover).mean;
    const double after = solution.reduced->statistics.over(cover).mean;
    return Statement{.tone = Tone::Note,
                     .headline =
                         optionChangesText(solution.batch(), solution.before->options, solution.fit->options),
                     .detail = "Mean residual: " + percentText(before, 3) + " before, " +
                               percentText(after, 3) + " after."};
}

} // namespace pagefit
