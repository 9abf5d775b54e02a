#include "ui/compare/selftest_dialog.h"

#include "io/results/accuracy_reports.h"
#include "ui/commands/file_commands.h"
#include "ui/commands/file_dialogs.h"
#include "ui/compare/statements.h"
#include "ui/style/text.h"

#include <QDialogButtonBox>
#include <QPushButton>
#include <QScrollArea>
#include <QVBoxLayout>

namespace pagefit {

SelfTestDialog::SelfTestDialog(FileCommands& files, QWidget* parent)
    : QDialog(parent), m_files(files), m_verdict(namedRow("selfTestVerdict", StatementRow::Kind::Answer)),
      m_checks(new QVBoxLayout), m_export(new QPushButton("Export…"))
{
    setWindowTitle("Check this machine");
    setAttribute(Qt::WA_DeleteOnClose);
    m_verdict->setStatement({.headline = "Checking the arithmetic and the solvers of this machine…"});
    m_export->setObjectName("exportSelfTest");
    m_export->setEnabled(false);
    m_export->setAutoDefault(false);

    const int line = fontMetrics().height();
    auto* list = new QFrame;
    list->setProperty("role", "surface");
    list->setLayout(m_checks);
    m_checks->setSpacing(line * 3 / 4);
    auto* scroller = new QScrollArea;
    scroller->setWidgetResizable(true);
    scroller->setWidget(list);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    buttons->addButton(m_export, QDialogButtonBox::ActionRole);
    auto* column = new QVBoxLayout(this);
    column->setSpacing(10);
    column->addWidget(m_verdict);
    column->addWidget(scroller, 1);
    column->addWidget(buttons);
    resize(54 * line, 29 * line);

    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_export, &QPushButton::clicked, this, &SelfTestDialog::exportResults);
    connect(&files, &FileCommands::writingChanged, this,
            [this] { m_export->setEnabled(!m_test.checks.empty() && !m_files.isWriting()); });
    connect(&m_jobs, &JobRunner::failed, this, [this](const QString& message) {
        m_verdict->setStatement({Tone::Caution, "The checks could not run.", message});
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
        StatementRow* row = namedRow(name, StatementRow::Kind::Finding);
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
