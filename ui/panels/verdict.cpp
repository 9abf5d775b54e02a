#include "ui/panels/verdict.h"

#include "compute/pages/places.h"
#include "io/results/contents/summary.h"
#include "ui/style/text.h"

namespace pagefit {
namespace {

Severity gravestOf(const Fit& fit, Topic topic)
{
    Severity gravest = Severity::Note;
    for (const Finding& finding : fit.summary.findings)
        if (finding.topic() == topic && !finding.folded)
            gravest = std::max(gravest, finding.severity);
    return gravest;
}

Statement describeCheck(const Fit& fit)
{
    const std::size_t checked = fit.shape.pages - fit.summary.counts.nonFinite;
    if (checked == 0)
        return {Tone::Bad, "Nothing could be computed", "Every page holds NaN or Inf."};
    if (const Finding* failed = fit.summary.finding(FindingKind::Failed))
        return {Tone::Bad, "Not computed correctly", toQString(failed->headline + ' ' + failed->message),
                failed->evidence};
    return {Tone::Good, "Computed correctly",
            (checked == 1 ? "The one page" : "All " + countText(checked, "page")) +
                (checked < fit.shape.pages ? " with finite input" : "") + " passed the check."};
}

Statement describeResidual(const Solution& solution, PageCover cover)
{
    const Fit& fit = solution.fit;
    const ResidualStatistics& relres = solution.reduced->statistics.over(cover);
    if (relres.pages == 0)
        return {Tone::Caution, "There is no residual",
                solution.reduced->statistics.all.pages == 0 ? "No page has finite input."
                                                            : "No page with finite input is excited."};
    if (fit.summary.finding(FindingKind::NoFreedom) != nullptr)
        return {Tone::Note, "The fit cannot be judged",
                "With no more experiments than inputs, any data can be matched."};
    const QString covered = relres.pages == fit.shape.pages
                                ? countText(relres.pages, "page")
                                : countText(relres.pages) + " of " + countText(fit.shape.pages, "page");
    const QString figures = "Residual: mean " + percentText(relres.mean) + ", deviation " +
                            percentText(relres.deviation) + ", median " + percentText(relres.median) +
                            " over " + covered + '.';
    if (fit.summary.finding(FindingKind::NoRelation) != nullptr)
        return {Tone::Bad, "The data do not fit", figures};
    if (gravestOf(fit, Topic::Fit) != Severity::Note)
        return {Tone::Caution, "Most of the data fit", figures};
    return {Tone::Good, "The data fit", figures};
}

Statement describeMeasurement(const Solution& solution)
{
    const Fit& fit = solution.fit;
    if (gravestOf(fit, Topic::Measurement) == Severity::Fault)
        return {Tone::Bad, "Not measured soundly", "A fault spoils X, as told below."};
    if (gravestOf(fit, Topic::Measurement) == Severity::Caution)
        return {Tone::Caution, "Measured with doubts", "X or its bands may be off."};
    if (std::ranges::any_of(fit.summary.suspectRows, [&](std::size_t row) { return solution.blames(row); }))
        return {Tone::Caution, "Measured with doubts", "Not every experiment is sound."};
    if (solution.preview || fit.summary.relres.pages == 0 ||
        fit.summary.finding(FindingKind::NoFreedom) != nullptr ||
        fit.summary.finding(FindingKind::NoRelation) != nullptr)
        return {Tone::Note, "Measurement not judged",
                solution.preview ? "The search is still to come."
                                 : "That takes data that fit, with rows to spare."};
    return {Tone::Good, "Measured soundly",
            methodOf(solution.batch()) != nullptr ? "No sign of a fault in the recording."
                                                  : "No sign of a fault in the experiments."};
}

QString leftOutText(const Solution& solution)
{
    QStringList phrases;
    for (const std::string& phrase : leftOut({solution.analysis, solution.batch(), solution.fit}))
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

Statement finishedStatement()
{
    return {Tone::Note, "A finished response",
            "It is shown as its file holds it. Without the measurement, nothing can be solved or checked."};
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
    Verdict verdict{.computed = describeCheck(solution.fit),
                    .fitted = describeResidual(solution, cover),
                    .measured = describeMeasurement(solution),
                    .leftOut = leftOutText(solution)};
    const Summary& summary = solution.fit.summary;
    for (const Finding& finding : summary.findings)
        if (!finding.folded && finding.kind != FindingKind::Failed)
            verdict.findings.append(statementOf(finding));
    if (solution.preview)
        verdict.findings.append({Tone::Note, "Outliers have not been searched for yet.", {}});
    else if (verdict.findings.isEmpty() && summary.search.judgedPages > 0 && summary.marked.count == 0 &&
             summary.suspectRows.empty())
        verdict.findings.append({Tone::Note, "No outliers were found.", {}});
    if (std::ranges::count(summary.findings, Severity::Fault, &Finding::severity) > 0)
        for (Statement* answer : {&verdict.computed, &verdict.fitted, &verdict.measured})
            answer->tone = std::max(answer->tone, Tone::Note);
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
                         optionChangesText(solution.batch(), solution.before->options, solution.fit.options),
                     .detail = "Mean residual: " + percentText(before, 3) + " before, " +
                               percentText(after, 3) + " after."};
}

} // namespace pagefit
