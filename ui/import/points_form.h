#pragma once

#include "io/import/structure/route.h"

#include <QWidget>

class QComboBox;
class QTableWidget;

namespace pagefit {

/// What roves, and a table with the node and direction of each channel in each run.
class PointsForm : public QWidget {
    Q_OBJECT
public:
    explicit PointsForm(StructureChoice choice);

    /// Shows the channels of this choice. Typed points stay as long as their number suits.
    void setChannels(const Source& source, const RecordingChoice& chosen);
    [[nodiscard]] const StructureChoice& choice() const { return m_choice; }

signals:
    /// Of choice(), by the user.
    void changed();

private:
    void fillTable();
    void takeCell(int row, int column);

    StructureChoice m_choice;
    RecordingChoice m_channels;
    std::vector<RunPoints> m_runs; ///< as the files tell them
    QStringList m_names;
    QComboBox* m_roving;
    QTableWidget* m_table;
};

} // namespace pagefit
