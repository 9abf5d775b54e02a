#include "ui/compare/selftest_dialog.h"

#include "io/results/accuracy_reports.h"
#include "ui/commands/file_commands.h"
#include "ui/commands/file_dialogs.h"
#include "ui/panels/statement_row.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QDialogButtonBox>
#include <QScrollArea>

namespace pagefit {

SelfTestDialog::SelfTestDialog(FileCommands& files, QWidget* parent)
    : QDialog(parent), m_files(files),
      m_verdict(new StatementRow(StatementRow::Kind::Answer, "selfTestVerdict")), m_checks(new QVBoxLayout),
      m_export(namedButton("Export…", "exportSelfTest"))
{
    setWindowTitle("Check this machine");
    setAttribute(Qt::WA_DeleteOnClose);
    m_verdict->setStatement({.headline = "Checking the arithmetic and the solvers of this machine…"});
    m_export->setEnabled(false);

    const int line = fontMetrics().height();
    m_checks->setSpacing(line * 3 / 4);
    auto* scroller = new QScrollArea;
    scroller->setWidgetResizable(true);
    scroller->setWidget(frameOf(m_checks, "surface"));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    buttons->addButton(m_export, QDialogButtonBox::ActionRole);
    setLayout(columnOf({m_verdict, {scroller, 1}, buttons}, 10));
    resize(54 * line, 29 * line);

    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_export, &QPushButton::clicked, this, &SelfTestDialog::exportResults);
    connect(&files, &FileCommands::writingChanged, this,
            [this] { m_export->setEnabled(!m_test.checks.empty() && !m_files.isWriting()); });
    connect(&m_jobs, &JobRunner::failed, this, [this](const std::exception_ptr& failure) {
        m_verdict->setStatement({Tone::Caution, "The checks could not run.", failureText(failure)});
    });
    m_jobs.start("Checking this machine", runSelfTest,
                 [this](SelfTest test) { showResults(std::move(test)); });
}

void SelfTestDialog::showResults(SelfTest test)
{
    m_test = std::move(test);
    m_verdict->setStatement(
        headedStatement(m_test.count(CheckResult::Failed) > 0 ? Tone::Bad : Tone::Good, m_test.verdict()));
    for (const MachineCheck& check : m_test.checks) {
        const Tone tone = check.result == CheckResult::Passed   ? Tone::Good
                          : check.result == CheckResult::Failed ? Tone::Bad
                                                                : Tone::Note;
        const QString name = toQString(check.name);
        auto* row = new StatementRow(StatementRow::Kind::Finding, name);
        row->setStatement(
            {tone, name + ' ' + toQString(resultName(check.result)) + '.', toQString(check.detail)});
        m_checks->addWidget(row);
    }
    m_checks->addStretch();
    m_export->setEnabled(!m_files.isWriting());
}

void SelfTestDialog::exportResults()
{
    askWhereToSave(this, "Export the self-test", "selftest.txt", {"Text (*.txt)", "JSON (*.json)"},
                   [this](const QString& path) {
                       m_files.startExport(path, [path, test = m_test](const Progress&) {
                           writeSelfTest(toPath(path), test);
                       });
                   });
}

} // namespace pagefit
