#pragma once

#include "ui/document/document.h"

#include <QStatusBar>
#include <QTimer>

class QLabel;
class QProgressBar;

namespace pagefit {

/// The value under the cursor, progress with Cancel, and how long loading and fitting took.
class StatusBar : public QStatusBar {
public:
    explicit StatusBar(Document& document);

private:
    void showProgress();
    void showTimes();

    Document& m_document;
    QWidget* m_progress;
    QLabel* m_stage;
    QProgressBar* m_bar;
    QLabel* m_times;
    QTimer m_patience;
};

} // namespace pagefit
