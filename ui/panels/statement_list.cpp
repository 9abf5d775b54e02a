#include "ui/panels/statement_list.h"

#include "ui/document/document.h"
#include "ui/style/widgets.h"

namespace pagefit {

StatementList::StatementList(Document& document)
    : m_document(document), m_layout(columnOf({}, 2, QMargins(12, 2, 12, 4)))
{
    scrollIn(this, frameOf(m_layout, "surface"));
    hide();
}

void StatementList::setStatements(const QList<Statement>& statements)
{
    while (m_rows.size() < statements.size()) {
        auto* row = new StatementRow(StatementRow::Kind::Finding);
        connect(row, &StatementRow::showClicked, this, &StatementList::showNextPage);
        connect(row, &StatementRow::remedyClicked, &m_document, &Document::applyRemedy);
        m_layout->addWidget(row);
        m_rows.append(row);
    }
    for (qsizetype index = 0; index < m_rows.size(); ++index) {
        m_rows[index]->setStatement(statements.value(index));
        m_rows[index]->setVisible(index < statements.size());
    }
    setVisible(!statements.isEmpty());
    fitHeight();
}

void StatementList::showNextPage(const Evidence& evidence)
{
    const std::vector<std::size_t>& pages = evidence.pages;
    const auto shown = std::ranges::find(pages, m_document.view().page());
    if (!pages.empty())
        m_document.view().selectPage(pages.end() - shown > 1 ? *(shown + 1) : pages.front());
}

void StatementList::fitHeight()
{
    m_layout->invalidate();
    setFixedHeight(
        std::clamp(m_layout->totalHeightForWidth(width()), 0, std::max(window()->height() / 7, 60)));
}

void StatementList::resizeEvent(QResizeEvent* event)
{
    QScrollArea::resizeEvent(event);
    fitHeight();
}

} // namespace pagefit
