#pragma once

#include "io/source/source.h"

#include <QWidget>

class QComboBox;

namespace pagefit {

/// A list for each axis of a recording's largest array: whether it is time, the channels or the runs.
class AxesChoice : public QWidget {
    Q_OBJECT
public:
    AxesChoice(const Source& source, QWidget* parent);

    /// Whether any array has several axes.
    [[nodiscard]] bool applies() const { return !m_lists.isEmpty(); }
    /// As RecordingChoice::axes: none for the default.
    [[nodiscard]] const std::vector<std::string>& roles() const { return m_roles; }
    void setRoles(std::vector<std::string> roles);

signals:
    void chosen();

private:
    void choose(qsizetype list);

    ArrayInfo m_array;
    QList<QComboBox*> m_lists;
    std::vector<std::string> m_roles;
};

} // namespace pagefit
