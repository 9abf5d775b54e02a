#include "ui/export/report.h"

#include "compute/base/build_info.h"
#include "io/results/summary.h"
#include "ui/export/report_pages.h"
#include "ui/panels/verdict.h"
#include "ui/plots/plot.h"
#include "ui/style/text.h"

#include <QBuffer>
#include <QDateTime>

namespace pagefit {
namespace {

void reportStatement(ReportPages& pages, const Statement& statement)
{
    const Theme& theme = lightTheme();
    // In the order of Tone.
    const std::array dots{theme.good, theme.mutedText, theme.caution, theme.bad};
    pages.statement(dots.at(static_cast<std::size_t>(statement.tone)), statement.headline,
                    statement.detail + (statement.remedy
                                            ? " Remedy: " + toQString(statement.remedy->sentenceWithFlags())
                                            : QString()));
}

void reportVerdict(ReportPages& pages, const Solution& solution)
{
    const Verdict verdict = describeFit(solution);
    pages.heading("Verdict");
    reportStatement(pages, verdict.computed);
    reportStatement(pages, verdict.fitted);
    reportStatement(pages, verdict.measured);
    for (const Statement& finding : verdict.findings)
        reportStatement(pages, finding);
    reportStatement(pages,
                    {.headline = verdict.leftOut.isEmpty() ? "Nothing was left out." : verdict.leftOut});
}

void reportLines(ReportPages& pages, const QString& heading, const std::vector<SummaryLine>& lines)
{
    pages.heading(heading);
    for (const SummaryLine& line : lines)
        pages.entry(toQString(line.label), toQString(line.text));
}

void reportPlots(ReportPages& pages, const QList<Plot*>& plots)
{
    bool first = true;
    for (Plot* plot : plotsToExport(plots)) {
        PictureStyle style = usualPictureStyle(*plot, ReportPages::textWidthCm);
        style.typePoints = 8;
        if (std::exchange(first, false))
            pages.heading("Plots", style.heightCm);
        pages.plot(*plot, style);
    }
}

} // namespace

QList<Plot*> plotsToExport(QList<Plot*> plots)
{
    plots.removeIf([](const Plot* plot) { return !plot->hasData(); });
    // Any other plot follows these.
    const QStringList order{"residuals", "error_map", "outlier_map", "response", "nyquist", "time"};
    std::stable_sort(plots.begin(), plots.end(), [&](const Plot* first, const Plot* second) {
        return std::ranges::find(order, first->fileStem()) < std::ranges::find(order, second->fileStem());
    });
    return plots;
}

QByteArray reportFile(const Solution& solution, const QList<Plot*>& plots)
{
    const Results results{solution.analysis, solution.batch(), solution.fit};
    const QString& title = solution.dataset->title;
    QBuffer content;
    content.open(QIODevice::WriteOnly);
    {
        ReportPages pages(
            content, title,
            QString("%1 · pagefit %2 · %3")
                .arg(title, version, QDateTime::currentDateTime().toString("yyyy-MM-dd hh:mm")));
        pages.title(title);
        reportVerdict(pages, solution);
        reportLines(pages, "Data and fit", summaryLines(results, {solution.dataset->imported.notes}));
        reportLines(pages, "Settings", settingsLines(results));
        reportPlots(pages, plots);
    }
    return content.data();
}

} // namespace pagefit
