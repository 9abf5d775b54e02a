#pragma once

#include "ui/panels/statement_row.h"

#include <QScrollArea>

namespace pagefit {

class Document;

/// Statements under a plot. Show selects the pages of their evidence in turn. It scrolls beyond a few lines,
/// and hides while it is empty.
class StatementList : public QScrollArea {
public:
    explicit StatementList(Document& document);

    void setStatements(const QList<Statement>& statements);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void showNextPage(const Evidence& evidence);
    void fitHeight();

    Document& m_document;
    QLayout* m_layout;
    QList<StatementRow*> m_rows;
};

} // namespace pagefit
