#include "ui/panels/verdict_panel.h"

#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QCheckBox>
#include <QScrollArea>

namespace pagefit {

VerdictPanel::VerdictPanel(Document& document)
    : m_document(document), m_computed(makeRow(StatementRow::Kind::Answer)),
      m_fitted(makeRow(StatementRow::Kind::Finding)), m_measured(makeRow(StatementRow::Kind::Answer)),
      m_leftOut(wrappedLabel({}, "muted")), m_unexcited(new QCheckBox), m_unfold(smallButton("unfold")),
      m_findingsArea(new QScrollArea)
{
    setObjectName("verdict");
    setProperty("role", "surface");
    m_computed->setToolTip(
        plainToolTip("A page passes the check if its X is the exact answer for data within rounding "
                     "of yours. Noise has no part in this."));
    m_leftOut->setObjectName("leftOut");
    m_unexcited->setObjectName("countUnexcited");
    m_unexcited->setToolTip(
        plainToolTip("The test signal did not drive these pages, so they hold noise over noise."));
    m_fitted->setToolTip(plainToolTip("The residual is the share of an output that the fit leaves "
                                      "unexplained, so less is better:\nvecnorm(B - A*X) ./ vecnorm(B)"));
    m_measured->setToolTip(plainToolTip("Whether there are signs of clipping, drift, leakage, feedback or "
                                        "another fault that would spoil X."));

    m_findingsLayout = columnOf({}, 2, QMargins());
    scrollIn(m_findingsArea, frameOf(m_findingsLayout, "surface"));

    QLayout* findings = rowOf({{m_findingsArea, 1}, m_unfold}, 6);
    findings->setAlignment(m_unfold, Qt::AlignTop);
    // In line with the texts of the statements.
    const QMargins indent(26, 0, 0, 0);
    setLayout(columnOf({rowOf({m_computed, m_measured, {m_fitted, 1}, m_unexcited}, 14), findings,
                        rowOf({m_leftOut}, 0, indent)},
                       2, QMargins(8, 4, 10, 4)));

    ViewState* view = &document.view();
    connect(m_unfold, &QPushButton::clicked, this, [this] {
        m_unfolded = !m_unfolded;
        describeSolution();
    });
    connect(m_unexcited, &QCheckBox::clicked, view,
            [view](bool on) { view->setCover(on ? PageCover::All : PageCover::Excited); });
    connect(view, &ViewState::coverChanged, this, &VerdictPanel::describeSolution);
    connect(&document, &Document::solutionChanged, this, &VerdictPanel::describeSolution);
    connect(&document, &Document::stateChanged, this, &VerdictPanel::describeState);
}

StatementRow* VerdictPanel::makeRow(StatementRow::Kind kind)
{
    auto* row = new StatementRow(kind);
    connect(row, &StatementRow::showClicked, this, &VerdictPanel::evidenceWanted);
    connect(row, &StatementRow::remedyClicked, &m_document, &Document::applyRemedy);
    return row;
}

void VerdictPanel::describeState()
{
    const bool outdated = !m_document.isSolved() && !m_document.isFitting();
    if (m_document.dataset() && (!m_document.solution() || outdated != m_outdated))
        describeSolution();
}

void VerdictPanel::describeSolution()
{
    const auto& solution = m_document.solution();
    m_outdated = !m_document.isSolved() && !m_document.isFitting();
    for (QWidget* part : std::initializer_list<QWidget*>{m_computed, m_measured, m_leftOut, m_unexcited})
        part->setVisible(solution != nullptr);
    if (!solution) {
        const Verdict stored = m_document.shown() ? describeFit(*m_document.shown()) : Verdict();
        m_fitted->setStatement(
            m_document.shown() ? stored.computed
            : m_document.isFitting()
                ? Statement{Tone::Note, "Fitting…", "Every page is checked as it is solved."}
                : Statement{Tone::Note, "Ready", "Click Solve to fit and check every page."});
        showFindings(stored.findings, 1);
        return;
    }
    const PageCover cover = m_document.view().cover();
    Verdict verdict = describeFit(*solution, cover);
    m_computed->setStatement(verdict.computed);
    m_fitted->setStatement(verdict.fitted);
    m_measured->setStatement(verdict.measured);
    m_leftOut->setText(verdict.leftOut);
    m_leftOut->setVisible(!verdict.leftOut.isEmpty());
    const std::size_t unexcited = solution->fit->summary.counts.unexcited;
    m_unexcited->setText("Count " +
                         countText(unexcited, solution->fit->options.band ? "page" : "unexcited page") +
                         (solution->fit->options.band ? " outside the band" : ""));
    m_unexcited->setChecked(cover == PageCover::All);
    m_unexcited->setVisible(unexcited > 0);

    // The first line has no room for the reasons.
    if (verdict.computed.tone == Tone::Bad)
        verdict.findings.prepend(verdict.computed);
    const qsizetype found = verdict.findings.size();
    if (m_outdated)
        verdict.findings.prepend(
            {Tone::Bad, "The last fit did not finish.", "What you see is from before it. Click Solve."});
    else if (const auto refit = describeRefit(*solution, cover))
        verdict.findings.prepend(*refit);
    showFindings(verdict.findings, 1 + verdict.findings.size() - found);
}

void VerdictPanel::showFindings(const QList<Statement>& statements, qsizetype shown)
{
    QStringList rest;
    for (const Statement& statement : statements.mid(shown))
        rest.append(statement.headline +
                    (statement.headline.endsWith(':') ? ' ' + statement.detail : QString()));
    m_unfold->setText(m_unfolded ? "Fold" : countText(rest.size()) + " more");
    m_unfold->setVisible(!rest.isEmpty());
    m_unfold->setToolTip(plainToolTip(m_unfolded ? QString() : rest.join('\n')));
    while (m_findings.size() < statements.size()) {
        m_findings.append(makeRow(StatementRow::Kind::Finding));
        m_findingsLayout->addWidget(m_findings.back());
    }
    for (qsizetype index = 0; index < m_findings.size(); ++index) {
        m_findings[index]->setStatement(statements.value(index));
        m_findings[index]->setVisible(index < statements.size() && (m_unfolded || index < shown));
    }
    m_findingsArea->setVisible(!statements.isEmpty());
    fitFindings();
}

void VerdictPanel::fitFindings()
{
    // A long list scrolls, and leaves the plots their room.
    m_findingsLayout->invalidate();
    const QMargins margins = layout()->contentsMargins();
    const int beside = m_unfold->isHidden() ? 0 : m_unfold->sizeHint().width() + 6;
    const int needed =
        m_findingsLayout->totalHeightForWidth(width() - margins.left() - margins.right() - beside);
    m_findingsArea->setFixedHeight(std::clamp(needed, 0, std::max(window()->height() / 4, 100)));
}

void VerdictPanel::resizeEvent(QResizeEvent* event)
{
    QFrame::resizeEvent(event);
    fitFindings();
}

} // namespace pagefit
