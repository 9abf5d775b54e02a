#include "app/options/analysis_options.h"
#include "app/options/exit_status.h"
#include "app/window/unattended.h"
#include "compute/base/build_info.h"
#include "io/files/paths.h"
#include "io/results/results.h"
#include "ui/window/main_window.h"

#include <QApplication>

#include <iostream>

namespace pagefit {
namespace {

bool hasDisplay()
{
#ifdef Q_OS_LINUX
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
        if (!qEnvironmentVariableIsEmpty(name))
            return true;
    return false;
#else
    return true;
#endif
}

/// Qt would remark on each thing that such a screen lacks, though a report needs none of them.
void useUnseenScreen()
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qInstallMessageHandler(
        [](QtMsgType /*type*/, const QMessageLogContext& /*context*/, const QString& text) {
            if (!text.startsWith("This plugin does not support") && !text.contains("XDG_RUNTIME_DIR"))
                std::cerr << text.toStdString() << '\n';
        });
}

void nameApplication()
{
    QApplication::setOrganizationName("pagefit");
    QApplication::setApplicationName("pagefit");
    QApplication::setApplicationVersion(version);
    QApplication::setDesktopFileName("pagefit");
}

void openAsAsked(Document& document, const AnalysisOptions& options, AfterOpening then)
{
    document.setMemoryLimit(options.memoryLimit());
    if (options.files().empty()) {
        if (options.hasSettings())
            document.setSolver(options.resolve().analysis.solver);
    } else if (!options.hasSettings() && options.files().size() == 1) {
        // The window then reports a missing input itself, and knows the .pagefit file to save to.
        document.openFiles(options.files(), then);
    } else {
        const SavedAnalysis saved = options.resolve();
        document.open(saved.analysis, then);
        for (const std::string& change : saved.changedInputs)
            Q_EMIT document.activity().warned(QString::fromStdString(change));
    }
}

ExitStatus runWindow(int argc, char** argv)
{
    Arguments arguments("pagefit",
                        "The window: open a measurement, click Solve, inspect the residuals, export",
                        "pagefit bearing.mat --solve", {argv + 1, argv + argc});
    bool solve = false;
    UnattendedRun run;
    arguments.flag("--solve", "Press Solve", solve);
    arguments.option("--report", "DIR",
                     "Solve, write results, pictures and a PDF report, and exit; needs no display",
                     [&](const std::string& text) { run.reportFolder = pathFromText(text); });
    addResultsOption(arguments, run.outputs);
    const AnalysisOptions options(arguments);
    arguments.parse();

    const bool unattended = run.reportFolder || (!run.outputs.empty() && !hasDisplay());
    if (unattended)
        useUnseenScreen();
    else if (!hasDisplay())
        throw InputError("There is no display. Add --report DIR to write a report, or use pagefit-cli.");
    if ((unattended || !run.outputs.empty()) && options.files().empty())
        throw InputError("No file is named. Name the measurement, or see --help.");
    checkResultPaths(run.outputs, options.files());
    int programNameOnly = 1;
    const QApplication application(programNameOnly, argv);
    nameApplication();

    MainWindow window(unattended ? Memory::Forget : Memory::Remember);
    const auto open = [&] {
        openAsAsked(window.document(), options,
                    solve || unattended || !run.outputs.empty() ? AfterOpening::Solve : AfterOpening::Wait);
    };
    if (unattended)
        return runUnattended(window, open, run);
    window.show();
    open();
    JobRunner writer(&window.document().activity());
    if (!run.outputs.empty())
        writeOnceSolved(window.document(), writer, run.outputs);
    QApplication::exec();
    return ExitStatus::Done;
}

} // namespace
} // namespace pagefit

int main(int argc, char** argv)
{
    try {
        return static_cast<int>(pagefit::runWindow(argc, argv));
    } catch (const pagefit::HelpShown&) {
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "pagefit: " << pagefit::failureMessage(error) << '\n';
        return static_cast<int>(pagefit::exitStatusOf(error));
    }
}
