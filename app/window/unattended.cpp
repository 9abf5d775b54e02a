#include "app/window/unattended.h"

#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/results/summary.h"
#include "ui/document/baseline.h"
#include "ui/export/report_folder.h"
#include "ui/window/main_window.h"

#include <QCoreApplication>

#include <iostream>

namespace pagefit {
namespace {

/// Returns when no work is left, the baseline's included, so that the window is pictured complete.
void solveOrThrow(MainWindow& window, const std::function<void()>& open)
{
    Document& document = window.document();
    std::exception_ptr failure;
    const QObject connections;
    QObject::connect(
        &document.activity(), &Activity::failed, &connections, [&](const QString& message, bool inputError) {
            failure = inputError ? std::make_exception_ptr(InputError(message.toStdString()))
                                 : std::make_exception_ptr(std::runtime_error(message.toStdString()));
        });
    QObject::connect(&document, &Document::choiceNeeded, &connections, [&](const PendingImport& pending) {
        failure = std::make_exception_ptr(InputError(pending.reason.toStdString()));
    });
    QObject::connect(&document.activity(), &Activity::warned, &connections, [](const QString& message) {
        std::cerr << "pagefit: " << message.toStdString() << '\n';
    });
    open();
    while (!failure &&
           (document.isBusy() || window.baseline().isPending() || document.activity().current() != nullptr))
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    if (failure)
        std::rethrow_exception(failure);
    if (!document.isSolved())
        throw std::runtime_error("The fit ended without a result.");
    // Layouts and plots catch up through posted events.
    for (int round = 0; round < 3; ++round)
        QCoreApplication::processEvents();
}

} // namespace

ExitStatus runUnattended(MainWindow& window, const std::function<void()>& open, const UnattendedRun& run)
{
    if (run.reportFolder)
        ReportFolder::checkPath(*run.reportFolder);
    window.resize(1500, 950);
    window.show();
    solveOrThrow(window, open);

    const std::shared_ptr<const Solution> solution = window.document().solution();
    const Results results{solution->analysis, solution->batch(), solution->fit};
    StagedFiles files(solution->analysis.files);
    std::vector<std::filesystem::path> written;
    if (run.reportFolder)
        written = ReportFolder(solution, window.plots(), window).stage(files, *run.reportFolder);
    for (const std::filesystem::path& path : run.outputs)
        stageResults(files, written.emplace_back(path), results);
    files.commit();
    std::cout << summaryText(results, {solution->dataset->imported.notes}) << writtenText(written);
    return exitStatusOf(solution->fit);
}

void writeOnceSolved(Document& document, JobRunner& writer, const std::vector<std::filesystem::path>& outputs)
{
    QObject::connect(&document, &Document::stateChanged, &writer, [&document, &writer, outputs] {
        if (!document.isSolved())
            return;
        document.disconnect(&writer);
        writer.start(
            "Writing",
            [solution = document.solution(), outputs](const Progress& progress) {
                writeResults(outputs, {solution->analysis, solution->batch(), solution->fit}, progress);
            },
            [outputs] { std::cout << writtenText(outputs) << std::flush; });
    });
}

} // namespace pagefit
