#include "ui/panels/status_bar.h"

#include "ui/style/text.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

#include <QProgressBar>

namespace pagefit {
namespace {

/// Rich text, with a link to the plot of differences.
QString baselineMarkup(const Solution& solution, const Baseline& baseline)
{
    const auto& result = baseline.result();
    const QString own = solution.device.toHtmlEscaped() + ' ' +
                        durationText(result ? result->ownSeconds : solution.plainSeconds);
    if (!baseline.failure().isEmpty())
        return own + " · no Eigen baseline";
    if (!result)
        return own + (baseline.isPending() || solution.preview ? " · Eigen…" : "");
    const FitDifference& difference = result->difference;
    QString text = own + " · Eigen " + durationText(result->eigenSeconds);
    if (difference.pages == 0)
        return text;
    text += " · <a href='difference' style='color: " + currentTheme().accent.name() +
            "'>differ by&nbsp;≤&nbsp;" + numberText(difference.largest, 2) + "</a>";
    if (difference.beyondBound > 0)
        text += ", <b>more than rounding explains on " + countText(difference.beyondBound, "page") + "</b>";
    return text;
}

} // namespace

StatusBar::StatusBar(Document& document, const Baseline& baseline, QAction& showDifference)
    : m_document(document), m_baseline(baseline), m_progress(new QWidget), m_stage(plainLabel()),
      m_bar(new QProgressBar), m_times(plainLabel({}, "muted"))
{
    setSizeGripEnabled(false);
    setContentsMargins(8, 0, 8, 0);
    setMinimumHeight(fontMetrics().height() + 14);
    m_times->setObjectName("solverLine");
    m_times->setTextFormat(Qt::RichText);
    m_times->setTextInteractionFlags(Qt::LinksAccessibleByMouse);
    m_times->setMinimumWidth(1);
    auto* readOut = new ElidedLabel;
    readOut->setObjectName("readOut");
    QPushButton* cancel = smallButton("Cancel", "Stop the work (Esc)");
    m_bar->setTextVisible(false);
    m_bar->setFixedWidth(140);
    m_progress->setLayout(rowOf({m_stage, m_bar, cancel}, -1, QMargins(0, 0, 8, 0)));
    // An announcement takes its room from the times.
    const auto announce = [this, readOut](const QString& text) {
        readOut->setText(text);
        readOut->setMinimumWidth(text.isEmpty() ? 1 : 60 * fontMetrics().horizontalAdvance('0'));
    };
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
    connect(activity, &Activity::announced, this, announce);
    connect(&document.view(), &ViewState::hovered, this, [this, announce](const QString& text) {
        announce(text);
        m_times->setVisible(text.isEmpty());
    });
    connect(m_times, &QLabel::linkActivated, &showDifference, &QAction::trigger);
    connect(&baseline, &Baseline::changed, this, &StatusBar::showTimes);
    connect(&document, &Document::datasetChanged, this, [announce] { announce({}); });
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
    if (!m_document.dataset())
        return;
    QStringList parts{"load " + durationText(m_document.dataset()->input.seconds)};
    QStringList reasons;
    if (const auto& solution = m_document.solution()) {
        if (solution->fit->options.outliers != OutlierMode::Off)
            parts.append("fit with outlier search " + durationText(solution->fit->seconds));
        // The X of local models is not the solver's.
        if (solution->dataset->fitsRows()) {
            parts.append(baselineMarkup(*solution, m_baseline));
            reasons.append(
                "The time of each solver for the fit and its check, and the largest relative difference "
                "between their answers on the pages of full rank. Click it for that of each page.");
        }
        if (!m_baseline.failure().isEmpty())
            reasons.append("No Eigen baseline: " + m_baseline.failure());
        if (!solution->fit->solverNote.empty())
            parts.append("GPU not used: " + toQString(solution->fit->solverNote).toHtmlEscaped());
    }
    m_times->setText(parts.join(" · "));
    m_times->setToolTip(plainToolTip(reasons.join('\n')));
}

void StatusBar::changeEvent(QEvent* event)
{
    QStatusBar::changeEvent(event);
    if (event->type() == QEvent::StyleChange)
        QMetaObject::invokeMethod(this, &StatusBar::showTimes, Qt::QueuedConnection);
}

} // namespace pagefit
