#pragma once

#include "io/analysis/analysis.h"
#include "ui/document/job_runner.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;
class QLayout;
class QLineEdit;
class QTableView;

namespace pagefit {

class AxesChoice;
class ChannelTable;
class PointsForm;

/// The part of the import dialog for time series: their roles, and the method that makes pages of them.
class RecordingPage : public QWidget {
    Q_OBJECT
public:
    RecordingPage(const Source& source, std::optional<std::size_t> memoryLimit, PointsForm& points);

    void setChoice(const RecordingChoice& choice);
    [[nodiscard]] RecordingChoice choice() const;
    [[nodiscard]] std::vector<Channel> inputs() const;
    [[nodiscard]] std::vector<Channel> outputs() const;
    /// Whether the choice can be imported. It is tried on a worker, and is false until that has answered.
    [[nodiscard]] bool isValid() const { return m_valid; }
    [[nodiscard]] bool isChecking() const { return m_checking; }

signals:
    /// Of choice() or isValid().
    void changed();

private:
    [[nodiscard]] QLayout* makeSettings();
    [[nodiscard]] QWidget* makeMessages();
    void showCut(const SpectrumSettings& spectrum);
    void fillTable(const RecordingChoice& choice);
    void check();
    void showOutcome(const QString& text, const char* role);

    PointsForm& m_points;
    std::shared_ptr<const Source> m_source;
    std::optional<std::size_t> m_memoryLimit;
    std::optional<Band> m_time;    ///< picked in the Time tab, and kept
    Tones m_tones = Tones::Remove; ///< likewise from elsewhere
    bool m_valid = false;
    bool m_checking = false;
    ChannelTable* m_table;
    QTableView* m_view;
    QComboBox* m_method;
    QLineEdit* m_rate;
    QComboBox* m_segment;
    QComboBox* m_overlap;
    QComboBox* m_window;
    QComboBox* m_detrend;
    AxesChoice* m_axes;
    QCheckBox* m_filesAsRuns;
    QLabel* m_outcome;
    QLabel* m_details;
    JobRunner m_planner;
};

} // namespace pagefit
