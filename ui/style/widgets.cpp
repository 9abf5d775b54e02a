#include "ui/style/widgets.h"

#include "ui/style/text.h"

#include <QDialog>
#include <QHeaderView>
#include <QPainter>
#include <QScrollArea>
#include <QTableView>

namespace pagefit {

QBoxLayout* columnOf(std::initializer_list<BoxItem> items, int spacing, std::optional<QMargins> margins)
{
    auto* box = new QBoxLayout(QBoxLayout::TopToBottom);
    box->setSpacing(spacing);
    if (margins)
        box->setContentsMargins(*margins);
    for (const BoxItem& item : items) {
        if (auto* widget = qobject_cast<QWidget*>(item.content))
            box->addWidget(widget, item.stretch);
        else if (auto* layout = qobject_cast<QLayout*>(item.content))
            box->addLayout(layout, item.stretch);
        else
            box->addStretch();
    }
    return box;
}

QBoxLayout* rowOf(std::initializer_list<BoxItem> items, int spacing, std::optional<QMargins> margins)
{
    QBoxLayout* box = columnOf(items, spacing, margins);
    box->setDirection(QBoxLayout::LeftToRight);
    return box;
}

QWidget* frameOf(QLayout* layout, const char* role)
{
    auto* frame = new QFrame;
    frame->setProperty("role", role);
    frame->setLayout(layout);
    return frame;
}

QScrollArea* scrollIn(QScrollArea* area, QWidget* content)
{
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    return area;
}

void restate(QLabel& label, const QString& text, const char* role)
{
    label.setText(text);
    label.setProperty("role", role);
    label.style()->polish(&label);
}

QPushButton* namedButton(const QString& text, const QString& name, const char* role)
{
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    button->setProperty("role", role);
    button->setAutoDefault(false);
    return button;
}

QDialogButtonBox* dialogButtons(QDialog* dialog, QDialogButtonBox::StandardButtons standard,
                                std::initializer_list<QPushButton*> actions)
{
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    auto* buttons = new QDialogButtonBox(standard);
    for (QPushButton* action : actions)
        buttons->addButton(action, QDialogButtonBox::ActionRole);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    return buttons;
}

QPushButton* smallButton(const QString& text, const QString& toolTip)
{
    QPushButton* button = namedButton(plainMenuText(text), text, "small");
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
