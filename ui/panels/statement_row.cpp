#include "ui/panels/statement_row.h"

#include "ui/style/text.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

#include <QGridLayout>

namespace pagefit {

QIcon toneIcon(Tone tone)
{
    switch (tone) {
    case Tone::Good:
        return themedIcon("good", &Theme::good);
    case Tone::Caution:
        return themedIcon("caution", &Theme::caution);
    case Tone::Bad:
        return themedIcon("bad", &Theme::bad);
    default:
        return themedIcon("note", &Theme::mutedText);
    }
}

StatementRow::StatementRow(Kind kind, const QString& name)
    : m_kind(kind), m_icon(new IconView(16)), m_text(kind == Kind::Answer ? plainLabel() : wrappedLabel()),
      m_show(smallButton("Show", "Go to the evidence. Click again for the next place.")),
      m_remedy(smallButton({}))
{
    setObjectName(name);
    m_text->setTextFormat(Qt::RichText);
    m_remedy->setMinimumWidth(fontMetrics().horizontalAdvance("Exclude") + 22);
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->setHorizontalSpacing(6);
    layout->setVerticalSpacing(3);
    layout->setColumnMinimumWidth(0, 20);
    layout->setColumnStretch(1, 1);
    layout->setRowMinimumHeight(0, fontMetrics().height() + 6);
    layout->addWidget(m_icon, 0, 0, Qt::AlignCenter);
    layout->addWidget(m_text, 0, 1);
    layout->addWidget(m_remedy, 0, 2);
    layout->addWidget(m_show, 0, 3);
    connect(m_show, &QPushButton::clicked, this,
            [this] { Q_EMIT showClicked(Evidence(*m_statement.evidence), m_statement.topic); });
    connect(m_remedy, &QPushButton::clicked, this,
            [this] { Q_EMIT remedyClicked(Remedy(*m_statement.remedy)); });
}

void StatementRow::setStatement(const Statement& statement)
{
    m_statement = statement;
    m_icon->setIcon(toneIcon(statement.tone));
    const bool runsOn =
        m_kind == Kind::Finding && !statement.headline.isEmpty() && statement.headline.back().isLetter();
    m_text->setText("<b>" + statement.headline.toHtmlEscaped() + (runsOn ? ".</b> " : "</b> ") +
                    (m_kind == Kind::Answer ? QString() : statement.detail.toHtmlEscaped()));
    if (m_kind == Kind::Answer)
        m_text->setToolTip(plainToolTip(statement.detail));
    setAccessibleName(statement.headline + ' ' + statement.detail);
    m_show->setVisible(statement.evidence && m_kind == Kind::Finding);
    m_remedy->setText(statement.remedy ? plainMenuText(toQString(statement.remedy->label)) : QString());
    m_remedy->setObjectName(m_remedy->text());
    m_remedy->setVisible(statement.remedy.has_value());
}

} // namespace pagefit
