#pragma once

#include "ui/document/baseline.h"
#include "ui/panels/statement_row.h"

#include <QFrame>

class QCheckBox;
class QScrollArea;
class QBoxLayout;

namespace pagefit {

/// Answers two questions apart, whether the fit was computed correctly and whether the data fit, and lists
/// what was found.
class VerdictPanel : public QFrame {
    Q_OBJECT
public:
    VerdictPanel(Document& document, const Baseline& baseline);

signals:
    void evidenceWanted(const pagefit::Evidence& evidence);
    void differenceWanted();

protected:
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] StatementRow* makeRow(StatementRow::Kind kind);
    void describeSolution();
    void describeState();
    void describeSolver();
    void showFindings(const QList<Statement>& statements);
    void fitFindings();

    Document& m_document;
    const Baseline& m_baseline;
    StatementRow* m_computed;
    StatementRow* m_fitted;
    QLabel* m_solver;
    QLabel* m_leftOut;
    QCheckBox* m_unexcited;
    QScrollArea* m_findingsArea;
    QBoxLayout* m_findingsLayout = nullptr;
    QList<StatementRow*> m_findings;
    bool m_outdated = false;
};

} // namespace pagefit
