#pragma once

#include "ui/response/response_settings.h"

#include <QWidget>

class QLineEdit;

namespace pagefit {

/// "[  ] to [  ]". The fields are named `name` with "From" and "To".
class RangeFields : public QWidget {
    Q_OBJECT
public:
    RangeFields(const QString& name, const QString& placeholder);

    void setLimits(const AxisLimits& limits);
    /// None unless each field is empty or a number, and the first is the less.
    [[nodiscard]] std::optional<AxisLimits> limits() const;

    static constexpr const char* advice = "Type numbers such as 0.5, the lower one first.";

signals:
    void edited();
    /// Enter was pressed, or the focus has left an edited field.
    void finished();

private:
    QLineEdit* m_from;
    QLineEdit* m_to;
};

} // namespace pagefit
