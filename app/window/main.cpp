#include "app/options/analysis_options.h"
#include "app/options/program.h"
#include "app/window/unattended.h"
#include "compute/base/build_info.h"
#include "compute/base/platform.h"
#include "io/analysis/analysis_file.h"
#include "io/files/paths.h"
#include "io/series/series_files.h"
#include "ui/document/opening.h"
#include "ui/document/series_session.h"
#include "ui/window/main_window.h"

#include <QApplication>

#include <iostream>

namespace pagefit {
namespace {

/// Qt would remark on each thing that such a screen lacks, though a report needs none of them.
void useUnseenScreen()
{
    qputenv("QT_QPA_PLATFORM", screenForReports());
    qInstallMessageHandler(
        [](QtMsgType /*type*/, const QMessageLogContext& /*context*/, const QString& text) {
            if (!text.startsWith("This plugin does not support") && !text.contains("XDG_RUNTIME_DIR"))
                std::cerr << text.toStdString() << '\n';
        });
}

ExitStatus runWindow(int argc, char** argv)
{
    Arguments arguments("pagefit",
                        "The window: open a measurement, click Solve, inspect the residuals, export",
                        "pagefit bearing.mat --solve", {argv + 1, argv + argc});
    bool solve = false;
    std::optional<std::filesystem::path> reportFolder;
    arguments.flag("--solve", "Press Solve", solve);
    bool series = false;
    arguments.flag("--series", "Each FILE, or each file of a folder, is a member of a series", series);
    arguments.option("--report", "DIR",
                     "Solve, write results, pictures and a PDF report, and exit; needs no display",
                     [&](const std::string& text) { reportFolder = pathFromText(text); });
    AnalysisOptions options(arguments, resultOutputs);
    options.offer(SettingGroup::Report);
    options.offer(SettingGroup::Model);
    options.offer(SettingGroup::Series);
    options.offerApply();
    arguments.parse();
    const std::vector<std::filesystem::path>& outputs = options.outputs();

    series = series || std::ranges::any_of(options.files(), isSeriesFile);
    const bool unattended = reportFolder || (!outputs.empty() && (series || !hasDisplay()));
    if (unattended)
        useUnseenScreen();
    else if (!hasDisplay())
        throw InputError("There is no display. Add --report DIR to write a report, or use pagefit-cli.");
    const SeriesPlan plan = series ? options.seriesPlan() : SeriesPlan();
    if (series)
        std::ranges::for_each(outputs, requireSeriesFormat);
    else if (unattended || !outputs.empty() || !options.applied().empty())
        std::ignore = options.request();
    std::ignore = memoryForData(options.memoryLimit());
    int programNameOnly = 1;
    const QApplication application(programNameOnly, argv);
    QApplication::setOrganizationName("pagefit");
    QApplication::setApplicationName("pagefit");
    QApplication::setApplicationVersion(version);
    QApplication::setDesktopFileName("pagefit");

    MainWindow window(unattended ? Memory::Forget : Memory::Remember);
    Document& document = window.document();
    document.setMemoryLimit(options.memoryLimit());
    document.setSolver(edited({}, options.edits()).solver);
    if (series)
        document.series().open([plan](const Progress&) { return SeriesPlan(plan); },
                               options.files().size() == 1 && options.edits().empty() &&
                                       isSeriesFile(options.files()[0])
                                   ? absolutePath(options.files()[0])
                                   : std::filesystem::path());
    else if (!options.applied().empty())
        document.openApplying(loadSettings(options.applied()), options.files(), options.edits());
    else if (!options.files().empty())
        document.openFiles(options.files(),
                           solve || unattended || !outputs.empty() ? AfterOpening::Solve : AfterOpening::Wait,
                           options.edits());
    return unattended ? runUnattended(window, outputs, reportFolder) : runAttended(window, outputs);
}

} // namespace
} // namespace pagefit

int main(int argc, char** argv)
{
    return pagefit::runMain("pagefit", [&] { return pagefit::runWindow(argc, argv); });
}
