#include "ui/response/range_fields.h"

#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QLineEdit>

namespace pagefit {

RangeFields::RangeFields(const QString& name, const QString& placeholder)
    : m_from(new QLineEdit), m_to(new QLineEdit)
{
    for (QLineEdit* field : {m_from, m_to}) {
        field->setObjectName(name + (field == m_from ? "From" : "To"));
        field->setAccessibleName(name + (field == m_from ? " from" : " to"));
        field->setPlaceholderText(placeholder);
        field->setFixedWidth(std::max(fontMetrics().horizontalAdvance(placeholder),
                                      fontMetrics().horizontalAdvance("00000.0")) +
                             fontMetrics().height());
        // The window's keys, such as Undo, then work again.
        connect(field, &QLineEdit::returnPressed, field, &QWidget::clearFocus);
        connect(field, &QLineEdit::textChanged, this, &RangeFields::edited);
        connect(field, &QLineEdit::editingFinished, this, [this, field] {
            if (!field->isModified())
                return;
            field->setModified(false);
            Q_EMIT finished();
        });
    }
    setLayout(rowOf({m_from, plainLabel("to", "muted"), m_to}, 6, QMargins()));
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
}

void RangeFields::setLimits(const AxisLimits& limits)
{
    m_from->setText(limits.low ? QString::number(*limits.low, 'g', 7) : QString());
    m_to->setText(limits.high ? QString::number(*limits.high, 'g', 7) : QString());
}

std::optional<AxisLimits> RangeFields::limits() const
{
    AxisLimits typed;
    for (const QLineEdit* field : {m_from, m_to}) {
        const QString text = field->text().trimmed().replace(u'−', '-');
        if (text.isEmpty())
            continue;
        bool isNumber = false;
        const double number = text.toDouble(&isNumber);
        if (!isNumber || !std::isfinite(number))
            return std::nullopt;
        (field == m_from ? typed.low : typed.high) = number;
    }
    return typed.low && typed.high && *typed.low >= *typed.high ? std::nullopt : std::optional(typed);
}

} // namespace pagefit
