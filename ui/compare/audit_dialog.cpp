#include "ui/compare/audit_dialog.h"

#include "compute/verify/accuracy/verdicts.h"
#include "io/formats/open_source.h"
#include "io/import/answer.h"
#include "io/results/accuracy_reports.h"
#include "io/source/array_names.h"
#include "ui/commands/file_commands.h"
#include "ui/commands/file_dialogs.h"
#include "ui/compare/audit_plot.h"
#include "ui/panels/statement_row.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QComboBox>
#include <QHeaderView>
#include <QTreeWidget>

namespace pagefit {

AuditDialog::AuditDialog(Document& document, FileCommands& files, QWidget* parent)
    : QDialog(parent), m_document(document), m_files(files), m_dataset(document.dataset()),
      m_measurement(m_dataset->source ? m_dataset->source : std::make_shared<const Source>()),
      m_arrays(new QComboBox), m_file(new ElidedLabel({}, "muted", Qt::ElideMiddle)),
      m_verdict(new StatementRow(StatementRow::Kind::Answer, "auditVerdict")),
      m_plot(new AuditPlot(document)), m_wrongPages(new QTreeWidget),
      m_export(namedButton("Export…", "exportAudit"))
{
    setWindowTitle("Check another program's X");
    m_arrays->setObjectName("answerArray");
    m_arrays->setPlaceholderText("Choose an array");
    m_arrays->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_wrongPages->setObjectName("wrongPages");
    m_wrongPages->setProperty("role", "plain");
    m_wrongPages->setRootIsDecorated(false);
    m_wrongPages->setHeaderLabels(
        {"Wrong pages, worst first", "Its residual", "Best possible", "Distance from our X"});
    m_wrongPages->header()->setSectionResizeMode(QHeaderView::Stretch);
    layOut();

    connect(m_arrays, &QComboBox::activated, this, &AuditDialog::check);
    connect(m_export, &QPushButton::clicked, this, &AuditDialog::exportAudit);
    connect(m_wrongPages, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* row) {
        if (row != nullptr && m_audit)
            m_document.view().selectPage(m_audit->wrongPages[m_wrongPages->indexOfTopLevelItem(row)]);
    });
    connect(&m_checking, &JobRunner::changed, this, [this] {
        if (m_checking.busy())
            m_verdict->setStatement({.headline = m_checking.stage() + "…"});
        else if (!m_audit && m_verdict->statement().tone == Tone::Note)
            askForArray();
    });
    connect(&files, &FileCommands::writingChanged, this,
            [this] { m_export->setEnabled(m_audit && !m_files.isWriting()); });
    connect(&document, &Document::analysisChanged, this, [this] {
        if (m_audit && m_dataset == m_document.dataset() &&
            m_audit->theirs.options.excludedRows != m_document.analysis().options.excludedRows)
            check();
    });
    connect(&document, &Document::datasetChanged, this, [this] {
        m_checking.cancel();
        showAudit(nullptr);
        close();
    });
    offerArrays(m_measurement);
}

void AuditDialog::layOut()
{
    QPushButton* otherFile = namedButton("Another file…", "otherFile");
    connect(otherFile, &QPushButton::clicked, this, [this] {
        askForFiles(this, "Open the file that holds X", measurementFilters(),
                    [this](const QStringList& paths) { takeArraysFrom(paths); });
    });
    auto* buttons = dialogButtons(this, QDialogButtonBox::Close, {m_export});

    QLayout* choice = rowOf({plainLabel("X is"), m_arrays, {m_file, 1}, otherFile});
    setLayout(columnOf({choice, m_verdict, {m_plot, 1}, m_wrongPages, buttons}, 10));
    const int line = fontMetrics().height();
    m_plot->setMinimumHeight(16 * line);
    m_wrongPages->setFixedHeight(10 * line);
    resize(58 * line, 46 * line);
}

void AuditDialog::takeArraysFrom(const QStringList& paths)
{
    std::vector<std::filesystem::path> files(paths.size());
    std::ranges::transform(paths, files.begin(), toPath);
    offerArrays(std::make_shared<const Source>());
    m_checking.start(
        "Reading",
        [files](const Progress& progress) {
            return std::make_shared<const Source>(openSource(files, progress));
        },
        [this](std::shared_ptr<const Source> source) { offerArrays(std::move(source)); },
        [this](const std::exception_ptr& failure) { showFailure(failure); });
}

void AuditDialog::offerArrays(std::shared_ptr<const Source> source)
{
    m_source = std::move(source);
    m_arrays->clear();
    m_file->setText(m_source->files.empty() ? "" : "in " + fromPath(m_source->files.front().filename()));
    showAudit(nullptr);
    const auto candidates = answerCandidates(*m_source, *m_measurement, m_dataset->input);
    for (const auto& array : candidates)
        m_arrays->addItem(toQString(listArrays({array})), toQString(array->info.name));
    m_arrays->setEnabled(!candidates.empty());
    m_arrays->setCurrentIndex(candidates.size() == 1 ? 0 : m_arrays->findData("X"));
    if (m_arrays->currentIndex() < 0)
        askForArray();
    else
        check();
}

void AuditDialog::askForArray()
{
    const Shape shape = m_dataset->batch().shape;
    const QString size = QString("X must hold %1 of %2×%3.")
                             .arg(countText(shape.pages, "page"))
                             .arg(shape.columns)
                             .arg(shape.outputs);
    m_verdict->setStatement(m_arrays->count() > 0
                                ? Statement{.headline = "Choose the array that holds X.", .detail = size}
                                : Statement{.headline = "Open the file that holds X.",
                                            .detail = size + " No array here has that size."});
}

void AuditDialog::check()
{
    showAudit(nullptr);
    m_checking.start(
        "Checking X",
        [dataset = m_dataset, measurement = m_measurement, source = m_source,
         name = m_arrays->currentData().toString().toStdString(),
         options = m_document.analysis().options](const Progress& progress) {
            return std::make_shared<const Audit>(
                auditAnswer(dataset->batch(), importAnswer(*source, name, *measurement, dataset->input),
                            options, progress));
        },
        [this](std::shared_ptr<const Audit> audit) {
            if (audit->theirs.options.excludedRows == m_document.analysis().options.excludedRows)
                showAudit(std::move(audit));
            else
                check();
        },
        [this](const std::exception_ptr& failure) { showFailure(failure); });
}

void AuditDialog::showAudit(std::shared_ptr<const Audit> audit)
{
    m_audit = nullptr;
    m_wrongPages->clear();
    m_audit = std::move(audit);
    m_plot->setAudit(m_audit);
    m_export->setEnabled(m_audit && !m_files.isWriting());
    m_wrongPages->setVisible(m_audit && !m_audit->wrongPages.empty());
    if (!m_audit)
        return;

    const Batch& batch = m_dataset->batch();
    const std::vector<std::size_t>& wrong = m_audit->wrongPages;
    const bool anyJudged = m_audit->theirs.summary.counts.nonFinite < batch.shape.pages;
    const Tone tone = !wrong.empty() ? Tone::Bad : anyJudged ? Tone::Good : Tone::Caution;
    m_verdict->setStatement(headedStatement(tone, verdictOn(*m_audit, batch)));
    // The plot and the export have all of them.
    constexpr std::size_t mostListed = 1000;
    m_wrongPages->headerItem()->setText(0, wrong.size() > mostListed
                                               ? "The worst " + countText(mostListed, "page")
                                               : "Wrong pages, worst first");
    for (const std::size_t page : std::span(wrong).first(std::min(wrong.size(), mostListed)))
        new QTreeWidgetItem(m_wrongPages,
                            {pageText(batch, page), percentText(worstRelres(m_audit->theirs, page), 3),
                             percentText(worstRelres(m_audit->ours, page), 3),
                             numberText(m_audit->distance[page], 2)});
}

void AuditDialog::showFailure(const std::exception_ptr& failure)
{
    m_verdict->setStatement({Tone::Caution, "X could not be checked.", failureText(failure)});
}

void AuditDialog::exportAudit()
{
    // The file that holds X is an input too, and must not be overwritten.
    Analysis analysis = m_document.analysis();
    for (const std::filesystem::path& file : m_source->files)
        if (std::ranges::count(analysis.files, file) == 0)
            analysis.files.push_back(file);
    m_files.exportAs(
        this, "Export the audit", "_audit.csv",
        {"CSV (*.csv)", "MATLAB (*.mat)", "NumPy (*.npz)", "HDF5 (*.h5)"},
        [analysis, audit = m_audit, dataset = m_dataset](auto& path, auto& progress) {
            writeResults({path}, auditOutcome(analysis, {dataset, &dataset->input}, audit), progress);
        });
}

} // namespace pagefit
