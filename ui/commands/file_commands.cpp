#include "ui/commands/file_commands.h"

#include "io/analysis/analysis_file.h"
#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "ui/commands/file_dialogs.h"
#include "ui/document/preferences.h"
#include "ui/document/series_session.h"
#include "ui/import/import_dialog.h"
#include "ui/style/text.h"

#include <QDir>
#include <QFileInfo>
#include <QMessageBox>

namespace pagefit {

FileCommands::FileCommands(QWidget& window, Document& document, Preferences& preferences)
    : m_window(window), m_document(document), m_preferences(preferences), m_saving(&document.activity()),
      m_exporting(&document.activity()), m_looking(&document.activity())
{
    connect(&m_saving, &JobRunner::changed, this, &FileCommands::writingChanged);
    connect(&m_exporting, &JobRunner::changed, this, &FileCommands::writingChanged);
    connect(&document, &Document::datasetChanged, this, &FileCommands::rememberOpened);
    connect(&document.series(), &SeriesSession::choiceNeeded, this, &FileCommands::askImport);
    connect(&document, &Document::choiceNeeded, this, [this](const Opened& pending) {
        askImport(
            *pending.request.source, pending.request.analysis.import,
            [this, pending](const ImportSettings& settings) { m_document.finishImport(pending, settings); });
    });
}

void FileCommands::chooseFiles()
{
    askForFiles(&m_window, "Open", measurementFilters(), [this](const QStringList& paths) { open(paths); });
}

void FileCommands::chooseFolder()
{
    askForFiles(&m_window, "Open a folder", {}, [this](const QStringList& paths) {
        // After a path was typed, Qt's dialog lists the folder above it too.
        if (!paths.isEmpty())
            open({std::ranges::max(paths, {}, &QString::size)});
    });
}

void FileCommands::open(const QStringList& paths)
{
    std::vector<std::filesystem::path> files;
    std::ranges::transform(paths, std::back_inserter(files), toPath);
    afterSaving([this, files] { openOrOfferSeries(files); });
}

void FileCommands::openExample(const ExampleEntry& example)
{
    afterSaving([this, example] { m_document.openExample(example); });
}

void FileCommands::applySavedAnalysis()
{
    askForFiles(&m_window, "The analysis to apply", {"pagefit analysis (*.pagefit)"},
                [this](const QStringList& paths) {
                    m_document.activity().attempt([&] {
                        if (paths.size() > 1)
                            throw InputError("Choose one analysis at a time.");
                        applyToChosenFiles(loadSettings(toPath(paths.front())));
                    });
                });
}

void FileCommands::applyToChosenFiles(const Analysis& analysis)
{
    askForFiles(&m_window, "The files to apply the analysis to", measurementFilters(),
                [this, analysis](const QStringList& paths) {
                    std::vector<std::filesystem::path> files;
                    std::ranges::transform(paths, std::back_inserter(files), toPath);
                    afterSaving([this, analysis, files] { m_document.openApplying(analysis, files); });
                });
}

void FileCommands::rememberOpened()
{
    QStringList paths;
    if (m_document.analysisFile().empty())
        std::ranges::transform(m_document.series().series() ? filesInUse(m_document)
                                                            : m_document.analysis().files,
                               std::back_inserter(paths), fromPath);
    else
        paths.append(fromPath(m_document.analysisFile()));
    // A name that is not UTF-8 does not survive as text.
    if (paths.isEmpty() || !QFileInfo::exists(paths.front()))
        return;
    m_preferences.addRecentFiles(paths);
    dialogFolder() = QFileInfo(paths.front()).path();
}

void FileCommands::editImport()
{
    askImport(*m_document.dataset()->source, m_document.analysis().import,
              [this, dataset = m_document.dataset()](const ImportSettings& settings) {
                  if (m_document.dataset()->source == dataset->source)
                      m_document.set(&Analysis::import, settings, "change the import");
              });
}

void FileCommands::askImport(const Source& source, const ImportSettings& settings,
                             const std::function<void(const ImportSettings&)>& chosen)
{
    auto* dialog = new ImportDialog(source, settings, &m_window, m_document.memoryLimit());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [dialog, chosen] { chosen(dialog->settings()); });
    dialog->open();
}

void FileCommands::save(const std::function<void()>& then)
{
    if (m_document.analysisFile().empty())
        saveAs(then);
    else
        saveTo(m_document.analysisFile(), then);
}

void FileCommands::saveAs(const std::function<void()>& then)
{
    askWhereToSave(&m_window, "Save the analysis", suggestedStem(m_document) + ".pagefit",
                   {"pagefit analysis (*.pagefit)"},
                   [this, then](const QString& path) { saveTo(toPath(path), then); });
}

void FileCommands::saveTo(const std::filesystem::path& path, const std::function<void()>& then)
{
    const Analysis analysis = m_document.analysis();
    const SeriesPlan plan = m_document.series().plan();
    m_saving.start(
        "Saving",
        [path, analysis, plan](const Progress&) {
            if (!isAnalysisFile(path))
                throw InputError(pathText(path) + ": the name of an analysis must end in .pagefit.");
            if (plan.members.empty())
                return saveAnalysis(path, analysis);
            StagedFiles files(plan.files());
            files.write(path, seriesFileText(path, plan));
            files.commit();
        },
        [this, path, analysis, plan, then, source = m_document.dataset()->source] {
            m_document.series().markSaved(plan);
            m_document.markSaved(path, analysis);
            rememberOpened();
            Q_EMIT m_document.activity().announced("Saved " + fromPath(path));
            if (const auto changed = source ? changedFile(*source) : std::nullopt)
                Q_EMIT m_document.activity().warned(
                    fromPath(*changed) + " has changed since it was opened. The analysis was saved for the "
                                         "file as it is now, so its results may differ from those shown.");
            else if (then)
                then();
        });
}

void FileCommands::afterSaving(const std::function<void()>& proceed, bool closing)
{
    if (!m_document.hasUnsavedChanges(closing)) {
        proceed();
        return;
    }
    auto* question =
        new QMessageBox(QMessageBox::Question, "Unsaved changes", {},
                        QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, &m_window);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setTextFormat(Qt::PlainText);
    question->setText(m_document.series().series()
                          ? "Save the series?"
                          : "Save the analysis of " + m_document.dataset()->title + "?");
    question->setInformativeText(
        "Otherwise your exclusions, settings and notes are lost. The measurement stays as it is.");
    connect(question, &QDialog::finished, this, [this, proceed](int answer) {
        if (answer == QMessageBox::Save)
            save(proceed);
        else if (answer == QMessageBox::Discard)
            proceed();
    });
    question->open();
}

void FileCommands::exportResults(const ResultFormat& format)
{
    exportAs(&m_window, "Export the results", "_results." + format.extension,
             {format.name + " (*." + format.extension + ')'},
             [outcome = m_document.outcome(), format](auto& path, auto& progress) {
                 writeResults({path}, outcome, progress, format.style);
             });
}

void FileCommands::exportAs(QWidget* parent, const QString& title, const QString& ending,
                            const QStringList& filters, const Writer& write)
{
    askWhereToSave(
        parent, title, suggestedStem(m_document) + ending, filters,
        [this, write](const QString& path) { startExport(path, std::bind_front(write, toPath(path))); });
}

void FileCommands::startExport(const QString& path, std::function<void(const Progress&)> write)
{
    m_exporting.start("Exporting", std::move(write), [this, path] {
        Q_EMIT m_document.activity().announced("Exported " + QDir::toNativeSeparators(path));
    });
}

QString fileNamesText(const QStringList& paths)
{
    QStringList names;
    for (const QString& path : paths)
        names.append(QFileInfo(path).fileName());
    return names.join(", ");
}

std::vector<std::filesystem::path> filesInUse(const Document& document)
{
    return document.series().series() ? document.series().plan().files() : document.analysis().filesRead();
}

QString suggestedStem(const Document& document)
{
    if (!document.analysisFile().empty())
        return fromPath(document.analysisFile().stem());
    if (document.series().series())
        return "series";
    const auto& files = document.analysis().files;
    if (files.size() > 2 && !document.dataset()->input.visits.empty())
        return document.dataset()->title;
    return files.empty() ? "simulated" : fromPath(files.front().stem());
}

} // namespace pagefit
