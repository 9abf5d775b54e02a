#pragma once

#include "compute/verify/selftest/selftest.h"
#include "ui/document/job_runner.h"

#include <QDialog>

class QVBoxLayout;
class QPushButton;

namespace pagefit {

class FileCommands;
class StatementRow;

/// "Check this machine": runs the self-test as it opens, and explains each result.
class SelfTestDialog : public QDialog {
    Q_OBJECT
public:
    SelfTestDialog(FileCommands& files, QWidget* parent);

private:
    void showResults(SelfTest test);
    void exportResults();

    FileCommands& m_files;
    SelfTest m_test;
    StatementRow* m_verdict;
    QVBoxLayout* m_checks;
    QPushButton* m_export;
    JobRunner m_jobs;
};

} // namespace pagefit
