#pragma once

#include "compute/verify/accuracy/audit.h"
#include "ui/document/document.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QPushButton;
class QTreeWidget;

namespace pagefit {

class AuditPlot;
class FileCommands;
class StatementRow;

/// "Check another program's X": judges an array of the open file, or of another, on the open pages.
/// It needs an open dataset, and closes when that is replaced.
class AuditDialog : public QDialog {
    Q_OBJECT
public:
    AuditDialog(Document& document, FileCommands& files, QWidget* parent);

private:
    void layOut();
    void takeArraysFrom(const QStringList& paths);
    void offerArrays(std::shared_ptr<const Source> source);
    void askForArray();
    void check();
    void showAudit(std::shared_ptr<const Audit> audit);
    void showFailure(const std::exception_ptr& failure);
    void exportAudit();

    Document& m_document;
    FileCommands& m_files;
    std::shared_ptr<const OpenDataset> m_dataset;
    std::shared_ptr<const Source> m_measurement; ///< empty, but not null, for simulated pages
    std::shared_ptr<const Source> m_source;      ///< where X is sought
    std::shared_ptr<const Audit> m_audit;
    QComboBox* m_arrays;
    QLabel* m_file;
    StatementRow* m_verdict;
    AuditPlot* m_plot;
    QTreeWidget* m_wrongPages;
    QPushButton* m_export;
    JobRunner m_checking{&m_document.activity()};
};

} // namespace pagefit
