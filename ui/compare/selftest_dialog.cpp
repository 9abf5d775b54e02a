#include "ui/compare/selftest_dialog.h"

#include "io/results/accuracy_reports.h"
#include "ui/commands/file_commands.h"
#include "ui/commands/file_dialogs.h"
#include "ui/panels/statement_row.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QDialog>
#include <QScrollArea>

namespace pagefit {
namespace {

void listChecks(QBoxLayout& list, const SelfTest& test)
{
    for (const MachineCheck& check : test.checks) {
        const Tone tone = check.result == CheckResult::Passed   ? Tone::Good
                          : check.result == CheckResult::Failed ? Tone::Bad
                                                                : Tone::Note;
        const QString name = toQString(check.name);
        auto* row = new StatementRow(StatementRow::Kind::Finding, name);
        row->setStatement(
            {tone, name + ' ' + toQString(resultName(check.result)) + '.', toQString(check.detail)});
        list.addWidget(row);
    }
    list.addStretch();
}

void exportSelfTest(QWidget* parent, FileCommands& files, const SelfTest& test)
{
    askWhereToSave(parent, "Export the self-test", "selftest.txt", {"Text (*.txt)", "JSON (*.json)"},
                   [&files, test](const QString& path) {
                       files.startExport(path, [=](const Progress&) { writeSelfTest(toPath(path), test); });
                   });
}

} // namespace

void showSelfTest(FileCommands& files, QWidget* parent)
{
    auto* dialog = new QDialog(parent);
    dialog->setWindowTitle("Check this machine");
    auto* verdict = new StatementRow(StatementRow::Kind::Answer, "selfTestVerdict");
    verdict->setStatement({.headline = "Checking the arithmetic and the solvers of this machine…"});
    QPushButton* save = namedButton("Export…", "exportSelfTest");
    save->setEnabled(false);
    const int line = dialog->fontMetrics().height();
    QBoxLayout* list = columnOf({}, line * 3 / 4);
    auto* scroller = new QScrollArea;
    scroller->setWidgetResizable(true);
    scroller->setWidget(frameOf(list, "surface"));
    dialog->setLayout(
        columnOf({verdict, {scroller, 1}, dialogButtons(dialog, QDialogButtonBox::Close, {save})}, 10));
    dialog->resize(54 * line, 29 * line);

    const auto showResults = [=, &files](const SelfTest& test) {
        verdict->setStatement(
            headedStatement(test.count(CheckResult::Failed) > 0 ? Tone::Bad : Tone::Good, test.verdict()));
        listChecks(*list, test);
        const auto enable = [save, &files] { save->setEnabled(!files.isWriting()); };
        enable();
        QObject::connect(&files, &FileCommands::writingChanged, save, enable);
        QObject::connect(save, &QPushButton::clicked, [=, &files] { exportSelfTest(dialog, files, test); });
    };
    auto* jobs = new JobRunner;
    jobs->setParent(dialog);
    jobs->start("Checking this machine", runSelfTest, showResults, [=](const std::exception_ptr& failure) {
        verdict->setStatement({Tone::Caution, "The checks could not run.", failureText(failure)});
    });
    dialog->show();
}

} // namespace pagefit
