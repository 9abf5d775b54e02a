#pragma once

#include "ui/document/document.h"
#include "ui/panels/statement_row.h"

#include <QFrame>

class QCheckBox;
class QScrollArea;
class QBoxLayout;

namespace pagefit {

/// Answers three questions apart: was the fit computed correctly, do the data fit, was it measured soundly?
/// Below them it shows the gravest finding, and folds the rest.
class VerdictPanel : public QFrame {
    Q_OBJECT
public:
    explicit VerdictPanel(Document& document);

signals:
    void evidenceWanted(const pagefit::Evidence& evidence, pagefit::Topic topic);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] StatementRow* makeRow(StatementRow::Kind kind);
    void describeSolution();
    void describeState();
    /// The first `shown` are never folded.
    void showFindings(const QList<Statement>& statements, qsizetype shown = 1);
    void fitFindings();

    Document& m_document;
    StatementRow* m_computed;
    StatementRow* m_fitted;
    StatementRow* m_measured;
    QLabel* m_leftOut;
    QCheckBox* m_unexcited;
    QPushButton* m_unfold;
    QScrollArea* m_findingsArea;
    QBoxLayout* m_findingsLayout = nullptr;
    QList<StatementRow*> m_findings;
    bool m_outdated = false;
    bool m_unfolded = false;
};

} // namespace pagefit
