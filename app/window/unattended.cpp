#include "app/window/unattended.h"

#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/results/contents/series_contents.h"
#include "io/series/series_files.h"
#include "ui/commands/file_commands.h"
#include "ui/document/baseline.h"
#include "ui/document/series_session.h"
#include "ui/export/report.h"
#include "ui/export/report_folder.h"
#include "ui/style/text.h"
#include "ui/window/main_window.h"

#include <QCoreApplication>

#include <iostream>

namespace pagefit {
namespace {

/// Returns when no work is left, the baseline's included, so that the window is pictured complete.
void solveOrThrow(MainWindow& window, bool forReport)
{
    Document& document = window.document();
    std::exception_ptr failure;
    const QObject connections;
    QObject::connect(&document.activity(), &Activity::failed, &connections,
                     [&](const std::exception_ptr& thrown) { failure = thrown; });
    QObject::connect(&document, &Document::choiceNeeded, &connections,
                     [&](const Opened& pending) { failure = pending.choiceNeeded; });
    QObject::connect(&document.series(), &SeriesSession::choiceNeeded, &connections,
                     [&](const Source&, const ImportSettings&, const ImportAnswer&,
                         const std::exception_ptr& why) { failure = why; });
    const auto waitForWork = [&] {
        while (!failure && (document.isBusy() || window.baseline().isPending() ||
                            document.activity().current() != nullptr))
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        if (failure)
            std::rethrow_exception(failure);
    };
    waitForWork();
    if (!document.hasResponse())
        throw std::runtime_error("The fit ended without a result.");
    if (forReport && window.modelling().isExpected())
        window.modelling().whenFitted([] {});
    waitForWork();
    // Layouts and plots catch up through posted events.
    for (int round = 0; round < 3; ++round)
        QCoreApplication::processEvents();
}

} // namespace

ExitStatus runUnattended(MainWindow& window, const std::vector<std::filesystem::path>& outputs,
                         const std::optional<std::filesystem::path>& reportFolder)
{
    if (reportFolder)
        ReportFolder::checkPath(*reportFolder);
    window.setAttribute(Qt::WA_DontShowOnScreen);
    window.resize(1500, 950);
    window.show();
    solveOrThrow(window, reportFolder.has_value());

    Document& document = window.document();
    const Outcome outcome = document.outcome();
    StagedFiles files(filesInUse(document));
    const std::shared_ptr<const Series> series = document.series().series();
    std::vector<std::filesystem::path> written;
    if (reportFolder)
        written = ReportFolder(document, reportFile(document, window.modelling(), window.plots()),
                               window.plots(), window)
                      .stage(files, *reportFolder);
    for (const std::filesystem::path& path : outputs) {
        if (series)
            stageSeries(files, written.emplace_back(path), document.series().plan(), *series);
        else
            stageResults(files, written.emplace_back(path), outcome);
    }
    files.commit();
    std::cout << (series ? seriesText(*series) : summaryText(outcome)) << writtenText(written);
    return series ? exitStatusOf(*series) : exitStatusOf(outcome);
}

ExitStatus runAttended(MainWindow& window, const std::vector<std::filesystem::path>& outputs)
{
    const auto status = std::make_shared<std::optional<ExitStatus>>();
    Document& document = window.document();
    const QObject once;
    QObject::connect(&document, &Document::stateChanged, &once, [&] {
        if (outputs.empty() || !document.hasResponse())
            return;
        document.disconnect(&once);
        window.files().startExport(fromPath(outputs.front()),
                                   [outcome = document.outcome(), outputs, status](const Progress& progress) {
                                       writeResults(outputs, outcome, progress);
                                       *status = exitStatusOf(outcome);
                                       std::cout << writtenText(outputs) << std::flush;
                                   });
    });
    window.show();
    QCoreApplication::exec();
    if (!outputs.empty() && !*status)
        throw std::runtime_error(pathText(outputs.front()) + " was not written before the window closed.");
    return status->value_or(ExitStatus::Done);
}

} // namespace pagefit
