#pragma once

#include "compute/verify/accuracy/comparison.h"
#include "ui/document/document.h"

#include <QWidget>

class QLabel;
class QPushButton;
class QTreeWidget;
class QTreeWidgetItem;

namespace pagefit {

class FileCommands;
class SolverErrorPlot;
class StatementRow;

/// Runs the ticked solvers against the reference, and shows a line for each and the errors of those selected.
class CompareTab : public QWidget {
    Q_OBJECT
public:
    CompareTab(Document& document, FileCommands& files);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void setUpTable();
    void forgetDataset();
    void findSolvers();
    void listSolvers(const std::vector<SkippedSolver>& obstacles);
    [[nodiscard]] std::vector<std::string> tickedSolvers() const;
    [[nodiscard]] std::optional<std::size_t> scoreIndexOf(const QTreeWidgetItem& row) const;
    void compare();
    void showComparison(std::shared_ptr<const Comparison> comparison);
    void showSelection();
    void exportComparison();
    void enableButtons();

    Document& m_document;
    FileCommands& m_files;
    std::shared_ptr<const Comparison> m_comparison;
    QPushButton* m_compare;
    QPushButton* m_export;
    StatementRow* m_verdict;
    QTreeWidget* m_table;
    QLabel* m_absent;
    StatementRow* m_detail;
    SolverErrorPlot* m_plot;
    JobRunner m_finding;
    JobRunner m_comparing{&m_document.activity()};
};

} // namespace pagefit
