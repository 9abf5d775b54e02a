#pragma once

#include <QLineEdit>
#include <QRegularExpressionValidator>

#include <limits>

namespace pagefit {

/// A field for a number with a decimal point, whatever the locale. It shows its default while it is empty.
class NumberField : public QLineEdit {
public:
    explicit NumberField(double whenEmpty) : m_whenEmpty(whenEmpty)
    {
        setPlaceholderText(QString::number(whenEmpty));
        // A comma is let in and then refused. Dropping it would turn 1,5 into 15.
        setValidator(new QRegularExpressionValidator(QRegularExpression(R"([-+\d.,eE]*)"), this));
    }

    /// NaN where the text is no number.
    [[nodiscard]] double value() const
    {
        bool isNumber = false;
        const double typed = text().toDouble(&isNumber);
        return text().isEmpty() ? m_whenEmpty : isNumber ? typed : std::numeric_limits<double>::quiet_NaN();
    }

    void setValue(double value)
    {
        setText(value == m_whenEmpty ? QString()
                                     : QString::number(value, 'g', QLocale::FloatingPointShortest));
    }

private:
    double m_whenEmpty;
};

} // namespace pagefit
