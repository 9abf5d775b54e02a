#include "ui/panels/status_bar.h"

#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QProgressBar>

namespace pagefit {

StatusBar::StatusBar(Document& document)
    : m_document(document), m_progress(new QWidget), m_stage(plainLabel()), m_bar(new QProgressBar),
      m_times(plainLabel({}, "muted"))
{
    setSizeGripEnabled(false);
    setContentsMargins(8, 0, 8, 0);
    setMinimumHeight(fontMetrics().height() + 14);
    auto* readOut = new ElidedLabel;
    readOut->setObjectName("readOut");
    QPushButton* cancel = smallButton("Cancel", "Stop the work (Esc)");
    m_bar->setTextVisible(false);
    m_bar->setFixedWidth(140);
    m_progress->setLayout(rowOf({m_stage, m_bar, cancel}, -1, QMargins(0, 0, 8, 0)));
    addWidget(readOut, 1);
    addPermanentWidget(m_progress);
    addPermanentWidget(m_times);
    m_progress->hide();

    // Work that is over in a blink needs no progress bar.
    m_patience.setSingleShot(true);
    m_patience.setInterval(150);
    connect(&m_patience, &QTimer::timeout, m_progress, &QWidget::show);

    Activity* activity = &document.activity();
    connect(cancel, &QPushButton::clicked, activity, &Activity::cancelAll);
    connect(activity, &Activity::changed, this, &StatusBar::showProgress);
    connect(activity, &Activity::announced, readOut, &QLabel::setText);
    connect(&document.view(), &ViewState::hovered, readOut, &QLabel::setText);
    connect(&document, &Document::datasetChanged, readOut, &QLabel::clear);
    connect(&document, &Document::solutionChanged, this, &StatusBar::showTimes);
}

void StatusBar::showProgress()
{
    const JobRunner* runner = m_document.activity().current();
    if (runner == nullptr) {
        m_patience.stop();
        m_progress->hide();
        return;
    }
    m_stage->setText(runner->stage() + "…");
    m_bar->setRange(0, runner->fraction() < 0 ? 0 : 1000);
    m_bar->setValue(qRound(1000 * runner->fraction()));
    if (m_progress->isHidden() && !m_patience.isActive())
        m_patience.start();
}

void StatusBar::showTimes()
{
    QStringList parts{"load " + durationText(m_document.dataset()->input.seconds)};
    if (const auto& solution = m_document.solution()) {
        const bool searched = solution->fit->options.outliers != OutlierMode::Off;
        parts.prepend(solution->device);
        parts.append((searched ? "fit with outlier search " : "fit ") + durationText(solution->fit->seconds));
    }
    m_times->setText(parts.join(" · "));
}

} // namespace pagefit
