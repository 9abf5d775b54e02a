#pragma once

#include "io/analysis/analysis.h"

#include <QDialog>

class QLabel;
class QTabWidget;

namespace pagefit {

class ChannelForm;
class PagesForm;
class PointsForm;
class RecordingPage;
class ResponsePage;

/// Lets the user say how the arrays of a source become a batch: which are A, B and the axis, the layout,
/// gains, names and units. Import is enabled once the choice is a valid one.
class ImportDialog : public QDialog {
    Q_OBJECT

public:
    /// Starts from `settings`, and fills in what the names of the arrays settle.
    ImportDialog(Source source, const ImportSettings& settings, QWidget* parent = nullptr,
                 std::optional<std::size_t> memoryLimit = {});

    [[nodiscard]] ImportSettings settings() const;

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    [[nodiscard]] bool showsRecording() const;
    void refresh();

    Source m_source;
    ImportSettings m_initial;
    QTabWidget* m_tabs;
    PagesForm* m_pages;
    RecordingPage* m_recording = nullptr; ///< null where the source holds no time series
    ResponsePage* m_response = nullptr;   ///< null where it holds nothing that could be a finished response
    ChannelForm* m_channels;
    PointsForm* m_points;
    QLabel* m_problem;
    QPushButton* m_import = nullptr;
    bool m_acceptWhenChecked = false; ///< Enter came while the choice was still being tried
};

} // namespace pagefit
