#pragma once

#include "ui/document/baseline.h"

#include <QStatusBar>
#include <QTimer>

class QLabel;
class QProgressBar;

namespace pagefit {

/// The value under the cursor, progress with Cancel, and how long loading and each solver took.
class StatusBar : public QStatusBar {
public:
    StatusBar(Document& document, const Baseline& baseline, QAction& showDifference);

protected:
    void changeEvent(QEvent* event) override;

private:
    void showProgress();
    void showTimes();

    Document& m_document;
    const Baseline& m_baseline;
    QWidget* m_progress;
    QLabel* m_stage;
    QProgressBar* m_bar;
    QLabel* m_times;
    QTimer m_patience;
};

} // namespace pagefit
