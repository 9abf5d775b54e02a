#include "ui/panels/verdict.h"

#include "io/results/summary.h"
#include "ui/document/refitter.h"
#include "ui/style/text.h"

namespace pagefit {
namespace {

bool hasWarning(const Fit& fit, std::string_view code)
{
    return std::ranges::find(fit.summary.warnings, code, &Warning::code) != fit.summary.warnings.end();
}

/// "a, b and c", or "a, b, c and 7 more"
QString listText(std::size_t count, const std::function<QString(std::size_t)>& item)
{
    constexpr std::size_t most = 5;
    QStringList items;
    for (std::size_t index = 0; index < (count > most ? most - 1 : count); ++index)
        items.append(item(index));
    const QString last = count > most ? countText(count - most + 1) + " more" : items.takeLast();
    return items.isEmpty() ? last : items.join(", ") + " and " + last;
}

QString placesText(const Batch& batch, const std::vector<std::size_t>& pages)
{
    return (batch.hasAxis       ? "At "
            : pages.size() == 1 ? "Page "
                                : "Pages ") +
           listText(pages.size(), [&](std::size_t index) {
               return batch.hasAxis ? axisValueText(batch, batch.axis[pages[index]])
                                    : QString::number(batch.pageNumbers[pages[index]]);
           });
}

QString experimentsText(const std::vector<std::size_t>& rows)
{
    return (rows.size() == 1 ? "experiment " : "experiments ") +
           listText(rows.size(), [&](std::size_t index) { return QString::number(rows[index] + 1); });
}

QString bandText(const Batch& batch, const Band& band)
{
    return numberText(band.low, 6) + " to " + axisValueText(batch, band.high);
}

Statement describeCheck(const Solution& solution)
{
    const Findings& findings = *solution.findings;
    const std::size_t pages = solution.fit.shape.pages;
    const std::size_t checked = pages - findings.nonFinite.size();
    if (checked == 0)
        return {Tone::Bad, "Nothing could be computed", "Every page holds NaN or Inf."};
    if (!findings.failed.empty())
        return {Tone::Bad, "Not computed correctly",
                countText(findings.failed.size()) + " of " + countText(checked, "page") +
                    " failed the check. Do not use X there.",
                Evidence{.pages = findings.failed}};
    QString detail = checked == 1 ? "The one page" : "All " + countText(checked, "page");
    detail += checked < pages ? " with finite input passed the check." : " passed the check.";
    if (findings.fewestDigits < 3)
        detail += " On some, the inputs are so alike that rounding leaves under 3 digits of X.";
    return {Tone::Good, "Computed correctly", detail};
}

Statement describeResidual(const Solution& solution, PageCover cover)
{
    const Fit& fit = solution.fit;
    const ResidualStatistics& relres = solution.findings->statistics.over(cover);
    if (relres.pages == 0)
        return {Tone::Caution, "There is no residual to judge",
                solution.findings->statistics.all.pages == 0 ? "No page has finite input."
                                                             : "No page with finite input is excited."};
    if (hasWarning(fit, "no-freedom"))
        return {Tone::Note, "The residual cannot tell whether the data fit",
                "With no more experiments than inputs, any data can be matched."};
    const QString covered = relres.pages == fit.shape.pages
                                ? countText(relres.pages, "page")
                                : countText(relres.pages) + " of " + countText(fit.shape.pages, "page");
    const QString figures = "Residual: mean " + percentText(relres.mean) + ", deviation " +
                            percentText(relres.deviation) + ", median " + percentText(relres.median) +
                            " over " + covered + '.';
    if (hasWarning(fit, "no-relation"))
        return {Tone::Bad, "The data do not fit", figures};
    constexpr double looseResidual = 0.2;
    if (!(relres.mean < looseResidual))
        return {Tone::Caution, "The data fit only to " + percentText(relres.mean), figures};
    return {Tone::Good, "The data fit to " + percentText(relres.mean), figures};
}

void addSuspects(const Solution& solution, QList<Statement>& statements)
{
    const Fit& fit = solution.fit;
    const std::vector<std::size_t>& suspects = fit.summary.suspectRows;
    // A long list would take the plots' room. The next moves up once the worst is excluded.
    const std::size_t mostNamed = suspects.size() > 2 ? 1 : 2;
    for (const std::size_t row : std::span(suspects).first(std::min(suspects.size(), mostNamed))) {
        const RowVerdict& verdict = fit.summary.rows[row];
        Evidence evidence{.view = Evidence::View::Outliers, .row = row};
        const auto& worst = solution.findings->marked.worst;
        if (const auto cell = std::ranges::find(worst, row, &Cell::row); cell != worst.end())
            evidence.pages = {cell->page};
        statements.append(
            {Tone::Caution, rowText(solution.batch(), row) + " is suspect.",
             verdict.outlierShare >= 0.05
                 ? "It is an outlier on " + percentText(verdict.outlierShare) + " of the pages judged."
                 : "It is typically " + numberText(verdict.medianScore, 2) + " noise deviations off.",
             evidence, Statement::Remedy::ExcludeRow});
    }
    if (suspects.size() > mostNamed)
        statements.append(
            {Tone::Caution, "Also suspect:",
             experimentsText({suspects.begin() + static_cast<std::ptrdiff_t>(mostNamed), suspects.end()}) +
                 '.',
             Evidence{.view = Evidence::View::Outliers, .row = suspects[mostNamed]}});
}

void addOutliers(const Solution& solution, QList<Statement>& statements)
{
    const Fit& fit = solution.fit;
    const Findings& findings = *solution.findings;
    if (solution.preview) {
        statements.append({Tone::Note, "Outliers have not been searched for yet.", {}});
    } else if (!findings.scores) {
        if (!hasWarning(fit, "no-freedom") && findings.statistics.all.pages > 0)
            statements.append({Tone::Note, "Outliers could not be judged.", whyUnjudged(fit)});
    } else if (findings.marked.strays > 0) {
        Evidence evidence{.view = Evidence::View::Outliers};
        for (const Cell& cell : findings.marked.worst)
            if (!isSuspectRow(fit, cell.row) && std::ranges::count(evidence.pages, cell.page) == 0)
                evidence.pages.push_back(cell.page);
        const Cell worst = *std::ranges::find_if(findings.marked.worst,
                                                 [&](Cell cell) { return !isSuspectRow(fit, cell.row); });
        const bool rejected = fit.options.outliers == OutlierMode::Reject;
        statements.append(
            {rejected ? Tone::Note : Tone::Caution,
             countText(findings.marked.strays, "isolated outlier") + (rejected ? ", rejected." : "."),
             (findings.marked.strays == 1 ? "It is " : "The worst is ") +
                 numberText(fit.score[worst.page * fit.shape.rows + worst.row], 2) + " noise deviations off.",
             evidence, rejected ? Statement::Remedy::None : Statement::Remedy::RejectOutliers});
    } else if (fit.summary.suspectRows.empty() && findings.statistics.excited.pages > 0) {
        statements.append({Tone::Good, "No outliers were found.", {}});
    }
}

void addTroubledPages(const Solution& solution, QList<Statement>& statements)
{
    const Batch& batch = solution.batch();
    const Findings& findings = *solution.findings;
    if (!findings.noisy.empty() && !hasWarning(solution.fit, "no-freedom"))
        statements.append({Tone::Caution, countText(findings.noisy.size(), "noisy page") + '.',
                           placesText(batch, findings.noisy) +
                               (batch.hasAxis ? ", as from mains hum or a weak response." : "."),
                           Evidence{.pages = findings.noisy}});
    if (!findings.nonFinite.empty()) {
        const std::optional<std::size_t> row = findings.nonFiniteRow;
        statements.append(
            {Tone::Caution, countText(findings.nonFinite.size(), "page") + " with NaN or Inf.",
             row ? rowText(batch, *row) + " is the cause. There is no answer there."
                 : placesText(batch, findings.nonFinite) + ". There is no answer there.",
             Evidence{.pages = findings.nonFinite, .row = row},
             row && batch.shape.rows > 1 ? Statement::Remedy::ExcludeRow : Statement::Remedy::None});
    }
    if (!findings.rankDeficient.empty())
        statements.append({Tone::Caution,
                           countText(findings.rankDeficient.size(), "rank-deficient page") + '.',
                           "The inputs do not determine X there; it is the smallest X that fits.",
                           Evidence{.pages = findings.rankDeficient}});
}

void addWarnings(const Fit& fit, QList<Statement>& statements)
{
    for (const Warning& warning : fit.summary.warnings) {
        Statement statement{
            warning.code == "no-freedom" ? Tone::Note : Tone::Caution, {}, toQString(warning.message)};
        if (warning.page || warning.row)
            statement.evidence = {.pages =
                                      warning.page ? std::vector{*warning.page} : std::vector<std::size_t>(),
                                  .row = warning.row};
        statements.append(statement);
    }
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
            changes.append(verb + experimentsText(rows));
    };
    addRows("excluded ", after.excludedRows, before.excludedRows);
    addRows("included ", before.excludedRows, after.excludedRows);
    if (before.outliers != after.outliers)
        changes.append(after.outliers == OutlierMode::Reject ? "rejected the outliers" : "kept the outliers");
    if (before.band != after.band)
        changes.append(after.band ? "set the band to " + bandText(batch, *after.band) : "cleared the band");
    const QString text = changes.join(", ");
    return text.left(1).toUpper() + text.mid(1) + '.';
}

} // namespace

Verdict describeFit(const Solution& solution, PageCover cover)
{
    Verdict verdict{.computed = describeCheck(solution),
                    .fitted = describeResidual(solution, cover),
                    .leftOut = leftOutText(solution)};
    addSuspects(solution, verdict.findings);
    addOutliers(solution, verdict.findings);
    addTroubledPages(solution, verdict.findings);
    addWarnings(solution.fit, verdict.findings);
    return verdict;
}

std::optional<Statement> describeRefit(const Solution& solution, PageCover cover)
{
    if (!solution.before)
        return std::nullopt;
    const double before = solution.before->statistics.over(cover).mean;
    const double after = solution.findings->statistics.over(cover).mean;
    return Statement{.tone = Tone::Note,
                     .headline =
                         optionChangesText(solution.batch(), solution.before->options, solution.fit.options),
                     .detail = "Mean residual: " + percentText(before, 3) + " before, " +
                               percentText(after, 3) + " after."};
}

QString whyUnjudged(const Fit& fit)
{
    Shape used = fit.shape;
    used.rows -= fit.options.excludedRows.size();
    if (!canSearchOutliers(used))
        return "The search needs at least four more experiments than inputs.";
    return "No page has enough independent experiments that carry signal.";
}

} // namespace pagefit
