#include "app/window/unattended.h"

#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/results/contents/summary.h"
#include "ui/commands/file_commands.h"
#include "ui/document/baseline.h"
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

ExitStatus runUnattended(MainWindow& window, const UnattendedRun& run)
{
    if (run.reportFolder)
        ReportFolder::checkPath(*run.reportFolder);
    window.setAttribute(Qt::WA_DontShowOnScreen);
    window.resize(1500, 950);
    window.show();
    solveOrThrow(window, run.reportFolder.has_value());

    Document& document = window.document();
    const Analysis& analysis = document.analysis();
    const std::shared_ptr<const Solution> solution = document.solution();
    if (!solution && !run.outputs.empty())
        throw InputError(pathText(analysis.files.front()) +
                         ": this is a finished response, so there is nothing to solve. Leave out --out, or "
                         "name the measurement.");
    StagedFiles files(analysis.files);
    std::vector<std::filesystem::path> written;
    if (run.reportFolder)
        written = ReportFolder(solution, analysis,
                               reportFile(document, window.modelling(), window.plots(), run.report),
                               window.plots(), window)
                      .stage(files, *run.reportFolder);
    for (const std::filesystem::path& path : run.outputs)
        stageResults(files, written.emplace_back(path), {analysis, solution->batch(), solution->fit});
    files.commit();
    if (solution)
        std::cout << summaryText({analysis, solution->batch(), solution->fit},
                                 {solution->dataset->imported.notes});
    std::cout << writtenText(written);
    return solution ? exitStatusOf(solution->fit) : ExitStatus::Done;
}

ExitStatus runAttended(MainWindow& window, const std::vector<std::filesystem::path>& outputs)
{
    const auto status = std::make_shared<std::optional<ExitStatus>>();
    Document& document = window.document();
    const QObject once;
    QObject::connect(&document, &Document::stateChanged, &once, [&] {
        if (outputs.empty() || !document.isSolved())
            return;
        document.disconnect(&once);
        window.files().startExport(fromPath(outputs.front()), [solution = document.solution(), outputs,
                                                               status](const Progress& progress) {
            writeResults(outputs, {solution->analysis, solution->batch(), solution->fit}, progress);
            *status = exitStatusOf(solution->fit);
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
