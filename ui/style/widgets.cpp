#include "ui/style/widgets.h"

#include "ui/style/text.h"

#include <QHeaderView>
#include <QPainter>
#include <QTableView>

namespace pagefit {

QPushButton* smallButton(const QString& text, const QString& toolTip)
{
    auto* button = new QPushButton(plainMenuText(text));
    button->setObjectName(text);
    button->setProperty("role", "small");
    button->setToolTip(plainToolTip(toolTip));
    button->setCursor(Qt::PointingHandCursor);
    button->setFocusPolicy(Qt::TabFocus);
    button->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    return button;
}

QLabel* wrappedLabel(const QString& text, const char* role)
{
    QLabel* label = plainLabel(text, role);
    label->setWordWrap(true);
    label->setMinimumWidth(40);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setFocusPolicy(Qt::NoFocus);
    return label;
}

QTableView* plainTable(const QString& name)
{
    auto* table = new QTableView;
    table->setObjectName(name);
    table->setAccessibleName(name);
    table->setProperty("role", "plain");
    table->setShowGrid(false);
    table->setWordWrap(false);
    table->setTabKeyNavigation(false);
    table->setSelectionMode(QAbstractItemView::SingleSelection);
    table->setSelectionBehavior(QAbstractItemView::SelectRows);
    table->horizontalHeader()->setHighlightSections(false);
    table->horizontalHeader()->setStretchLastSection(true);
    table->verticalHeader()->hide();
    table->verticalHeader()->setMinimumSectionSize(1);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 6);
    return table;
}

ElidedLabel::ElidedLabel(const QString& text, const char* role, Qt::TextElideMode mode) : m_mode(mode)
{
    setTextFormat(Qt::PlainText);
    setText(text);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    if (role != nullptr)
        setProperty("role", role);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/)
{
    QPainter(this).drawText(contentsRect(), static_cast<int>(alignment()) | Qt::TextSingleLine,
                            fontMetrics().elidedText(text(), m_mode, contentsRect().width()));
}

IconView::IconView(int size, QIcon icon) : m_icon(std::move(icon))
{
    setFixedSize(size, size);
}

void IconView::setIcon(QIcon icon)
{
    m_icon = std::move(icon);
    update();
}

void IconView::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    m_icon.paint(&painter, rect());
}

void enlargeType(QWidget& widget, double factor)
{
    QFont font = widget.font();
    font.setPointSizeF(QFontInfo(font).pointSizeF() * factor);
    widget.setFont(font);
}

} // namespace pagefit
