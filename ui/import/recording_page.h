#pragma once

#include "io/analysis/analysis.h"
#include "ui/document/job_runner.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QLabel;
class QLayout;
class QLineEdit;
class QTableView;

namespace pagefit {

class ChannelTable;
struct RecordingPlan;

/// The part of the import dialog for time series: their roles, and how they are cut into segments.
class RecordingPage : public QWidget {
    Q_OBJECT
public:
    explicit RecordingPage(const Source& source, QWidget* parent = nullptr);

    void setChoice(const RecordingChoice& choice);
    [[nodiscard]] RecordingChoice choice() const;
    [[nodiscard]] std::vector<Channel> inputs() const;
    [[nodiscard]] std::vector<Channel> outputs() const;
    /// Whether the choice can be imported. It is checked on a worker, and is false until that has answered.
    [[nodiscard]] bool isValid() const { return m_valid; }

signals:
    /// Of choice() or isValid().
    void changed();

private:
    [[nodiscard]] QLayout* makeSettings();
    [[nodiscard]] QWidget* makeMessages();
    void fillTable(const RecordingChoice& choice);
    void check();
    void showPlan(const RecordingPlan& plan);
    void showOutcome(const QString& text, const char* role);

    std::shared_ptr<const Source> m_source;
    bool m_valid = false;
    ChannelTable* m_table;
    QTableView* m_view;
    QLineEdit* m_rate;
    QComboBox* m_segment;
    QDoubleSpinBox* m_overlap;
    QComboBox* m_window;
    QComboBox* m_detrend;
    QLineEdit* m_axes;
    QCheckBox* m_filesAsRuns;
    QLabel* m_outcome;
    QLabel* m_details;
    JobRunner m_planner;
};

} // namespace pagefit
