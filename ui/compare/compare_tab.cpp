#include "ui/compare/compare_tab.h"

#include "compute/verify/accuracy/verdicts.h"
#include "compute/verify/solvers.h"
#include "io/results/accuracy_reports.h"
#include "ui/commands/file_commands.h"
#include "ui/compare/solver_error_plot.h"
#include "ui/panels/statement_row.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QHeaderView>
#include <QTreeWidget>

namespace pagefit {
namespace {

enum SolverColumn { SolverName, SolverTime, LargestError, RmsError, FailedPages, SolverVerdict };

/// For each solver worth offering, why it cannot run, if it cannot.
std::vector<SkippedSolver> obstaclesTo(const Batch& batch)
{
    std::vector<std::string> names = usualSolvers(structureOf(batch));
    for (const SolverEntry& entry : solverTable())
        if (entry.role == SolverRole::Peer && entry.structure != structureOf(batch))
            names.emplace_back(entry.name);
    std::vector<SkippedSolver> obstacles;
    obstacles.reserve(names.size());
    for (const std::string& name : names)
        obstacles.push_back({name, whyNot(name, batch)});
    return obstacles;
}

Tone toneOfScore(const SolverScore& score)
{
    if (score.wrong > 0)
        return Tone::Bad;
    return score.losesHalfItsDigits() || !score.anyJudged() ? Tone::Caution : Tone::Good;
}

Tone toneOfComparison(const Comparison& comparison)
{
    if (comparison.anyWrong())
        return Tone::Bad;
    return comparison.nonFinitePages == comparison.shape.pages ? Tone::Caution : Tone::Good;
}

void fillSolverRow(QTreeWidgetItem& row, const SolverScore* score)
{
    const QStringList cells = score == nullptr
                                  ? QStringList(SolverVerdict, {})
                                  : QStringList{durationText(score->seconds), numberText(score->maxError, 2),
                                                numberText(score->rmsError, 2), countText(score->failed),
                                                toQString(shortVerdict(*score))};
    for (int column = SolverTime; column <= SolverVerdict; ++column)
        row.setText(column, cells[column - SolverTime]);
    row.setIcon(SolverVerdict, score == nullptr ? QIcon() : toneIcon(toneOfScore(*score)));
}

} // namespace

CompareTab::CompareTab(Document& document, FileCommands& files)
    : m_document(document), m_files(files), m_compare(namedButton("Compare", "compare", "primary")),
      m_export(smallButton("Export…", "Save the errors of each page, or the table")),
      m_verdict(new StatementRow(StatementRow::Kind::Finding, "comparisonVerdict")), m_table(new QTreeWidget),
      m_absent(wrappedLabel({}, "muted")),
      m_detail(new StatementRow(StatementRow::Kind::Finding, "solverVerdict")),
      m_plot(new SolverErrorPlot(document))
{
    m_export->setObjectName("exportComparison");
    setUpTable();

    QLayout* top = rowOf({m_compare, {m_verdict, 1}, m_export}, 10);
    top->setAlignment(m_verdict, Qt::AlignVCenter);
    setLayout(columnOf({columnOf({top, m_table, m_absent, m_detail}, 4, QMargins(10, 8, 10, 0)), {m_plot, 1}},
                       0, QMargins()));
    m_plot->setMinimumHeight(11 * fontMetrics().height());

    connect(m_compare, &QPushButton::clicked, this, &CompareTab::compare);
    connect(m_export, &QPushButton::clicked, this, &CompareTab::exportComparison);
    connect(&m_comparing, &JobRunner::changed, this, &CompareTab::enableButtons);
    connect(&files, &FileCommands::writingChanged, this, &CompareTab::enableButtons);
    connect(m_detail, &StatementRow::showClicked, this,
            [this](const Evidence& evidence) { m_document.view().selectPage(evidence.pages.front()); });
    connect(&document, &Document::datasetChanged, this, &CompareTab::forgetDataset);
    connect(&document, &Document::analysisChanged, this, [this] {
        if (m_comparison && m_comparison->excludedRows != m_document.analysis().options.excludedRows)
            showComparison(nullptr);
    });
    forgetDataset();
}

void CompareTab::setUpTable()
{
    m_table->setObjectName("solvers");
    m_table->setProperty("role", "plain");
    m_table->setRootIsDecorated(false);
    m_table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_table->setSizeAdjustPolicy(QAbstractScrollArea::AdjustToContents);
    m_table->setHeaderLabels({"Solver", "Time", "Largest error", "RMS error", "Failed", "Verdict"});
    m_table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_table->header()->setSectionResizeMode(SolverVerdict, QHeaderView::Stretch);
    QTreeWidgetItem* header = m_table->headerItem();
    header->setToolTip(SolverTime,
                       plainToolTip("From pages in memory to X in memory, with any upload to the GPU. "
                                    "Only pagefit's own solvers also check within this time."));
    for (const int column : {LargestError, RmsError})
        header->setToolTip(column, plainToolTip("Over pages, of ‖X − reference‖ / ‖reference‖"));
    header->setToolTip(FailedPages, "Pages that fail the check");

    connect(m_table, &QTreeWidget::itemSelectionChanged, this, &CompareTab::showSelection);
    connect(m_table, &QTreeWidget::itemChanged, this, &CompareTab::enableButtons);
}

void CompareTab::showEvent(QShowEvent* event)
{
    findSolvers();
    QWidget::showEvent(event);
}

void CompareTab::forgetDataset()
{
    m_finding.cancel();
    m_comparing.cancel();
    m_table->clear();
    m_absent->hide();
    showComparison(nullptr);
    if (isVisible())
        findSolvers();
}

void CompareTab::findSolvers()
{
    // Asking loads the GPU libraries, so it waits until the tab is seen, and runs on a worker.
    if (m_table->topLevelItemCount() == 0 && m_document.dataset() && !m_finding.busy())
        m_finding.start(
            "Looking for solvers",
            [dataset = m_document.dataset()](const Progress&) { return obstaclesTo(dataset->batch()); },
            [this](const std::vector<SkippedSolver>& obstacles) { listSolvers(obstacles); });
}

void CompareTab::listSolvers(const std::vector<SkippedSolver>& obstacles)
{
    const std::vector<std::string> usual = usualSolvers(structureOf(m_document.dataset()->batch()));
    // Solvers that are kept away for one reason share a sentence.
    std::map<std::string, QStringList> keptAway;
    for (const auto& [name, reason] : obstacles) {
        if (!reason.empty()) {
            keptAway[reason].append(toQString(name));
            continue;
        }
        auto* row = new QTreeWidgetItem(m_table, {toQString(name)});
        row->setCheckState(SolverName, std::ranges::count(usual, name) > 0 ? Qt::Checked : Qt::Unchecked);
        row->setToolTip(SolverName, plainToolTip(toQString(findSolver(name).description)));
    }
    QStringList sentences;
    for (const auto& [reason, names] : keptAway)
        sentences.append(names.join(", ") + " cannot run: " + toQString(reason) + '.');
    m_absent->setText(sentences.join(' '));
    m_absent->setVisible(!sentences.empty());
    enableButtons();
}

std::vector<std::string> CompareTab::tickedSolvers() const
{
    std::vector<std::string> names;
    for (QTreeWidgetItemIterator row(m_table, QTreeWidgetItemIterator::Checked); *row != nullptr; ++row)
        names.push_back((*row)->text(SolverName).toStdString());
    return names;
}

std::optional<std::size_t> CompareTab::scoreIndexOf(const QTreeWidgetItem& row) const
{
    for (std::size_t index = 0; m_comparison && index < m_comparison->scores.size(); ++index)
        if (toQString(m_comparison->scores[index].name) == row.text(SolverName))
            return index;
    return {};
}

void CompareTab::compare()
{
    m_comparing.start(
        "Comparing",
        [dataset = m_document.dataset(), solvers = tickedSolvers(),
         excluded = m_document.analysis().options.excludedRows](const Progress& progress) {
            return std::make_shared<const Comparison>(
                compareSolvers(dataset->batch(), solvers, excluded, progress));
        },
        [this](std::shared_ptr<const Comparison> comparison) {
            if (comparison->excludedRows == m_document.analysis().options.excludedRows)
                showComparison(std::move(comparison));
            else
                compare();
        });
}

void CompareTab::showComparison(std::shared_ptr<const Comparison> comparison)
{
    m_comparison = std::move(comparison);
    m_verdict->setStatement(
        m_comparison
            ? headedStatement(toneOfComparison(*m_comparison), verdictOn(*m_comparison))
            : Statement{.detail = "Runs the ticked solvers against a reference with 32 digits, to tell "
                                  "rounding from a wrong answer."});

    // The first solver is shown, and over it the one that is wrong on most pages.
    m_table->clearSelection();
    QTreeWidgetItem* mostWrong = nullptr;
    std::size_t mostWrongPages = 0;
    for (QTreeWidgetItemIterator row(m_table); *row != nullptr; ++row) {
        const auto index = scoreIndexOf(**row);
        const SolverScore* score = index ? &m_comparison->scores[*index] : nullptr;
        fillSolverRow(**row, score);
        (*row)->setSelected(index == 0U);
        if (score != nullptr && score->wrong > mostWrongPages) {
            mostWrong = *row;
            mostWrongPages = score->wrong;
        }
    }
    if (mostWrong != nullptr) {
        mostWrong->setSelected(true);
        m_table->scrollToItem(mostWrong);
    }
    showSelection();
    enableButtons();
}

void CompareTab::showSelection()
{
    std::vector<std::size_t> selected;
    for (const QTreeWidgetItem* row : m_table->selectedItems())
        if (const auto index = scoreIndexOf(*row))
            selected.push_back(*index);
    m_plot->setComparison(m_comparison, selected);
    m_detail->setVisible(!selected.empty());
    if (selected.empty())
        return;
    const SolverScore& score = m_comparison->scores[selected.back()];
    Statement statement{.tone = toneOfScore(score),
                        .detail = toQString(verdictOn(score, m_document.dataset()->batch()))};
    if (score.worstPage)
        statement.evidence = Evidence{.pages = {*score.worstPage}};
    m_detail->setStatement(statement);
}

void CompareTab::exportComparison()
{
    const auto write = [dataset = m_document.dataset(), comparison = m_comparison,
                        analysis = m_document.analysis()](auto& path, auto& progress) {
        writeComparison({path}, {analysis, dataset->batch(), *comparison}, progress);
    };
    m_files.exportAs(this, "Export the comparison", "_comparison.csv",
                     {"Errors of each page (*.csv)", "Table of solvers (*.json)", "Both, for MATLAB (*.mat)",
                      "Both, for NumPy (*.npz)", "Both, as HDF5 (*.h5)"},
                     write);
}

void CompareTab::enableButtons()
{
    m_compare->setEnabled(!m_comparing.busy() && !tickedSolvers().empty());
    m_export->setEnabled(m_comparison && !m_files.isWriting());
}

} // namespace pagefit
