#pragma once

#include "io/results/results.h"
#include "ui/document/document.h"

class QWidget;

namespace pagefit {

class Preferences;

struct ResultFormat {
    QString name;
    QString extension;
    CsvStyle style = CsvStyle::CommaAndPoint;
};

/// Opening, saving and exporting results, with the questions that each must ask first.
class FileCommands : public QObject {
    Q_OBJECT
public:
    FileCommands(QWidget& window, Document& document, Preferences& preferences);

    void chooseFiles();
    void chooseFolder();
    void chooseSeries();
    /// Offers a series for several files that are alike.
    void open(const QStringList& paths);
    void openExample(const ExampleEntry& example);
    void editImport();
    /// These ask for another day's files, and open them with the present analysis or with a saved one.
    void applyAnalysis() { applyToChosenFiles(m_document.analysis()); }
    void applySavedAnalysis();

    /// `then` is called once the analysis is on disk.
    void save(const std::function<void()>& then = {});
    void saveAs(const std::function<void()>& then = {});
    /// Calls `proceed` at once if nothing would be lost, and else once the user has saved or discarded.
    void afterSaving(const std::function<void()>& proceed, bool closing = false);

    void exportResults(const ResultFormat& format);
    using Writer = std::function<void(const std::filesystem::path&, const Progress&)>;
    /// Asks for a path, by default the data's name with `ending`, and starts an export to it.
    void exportAs(QWidget* parent, const QString& title, const QString& ending, const QStringList& filters,
                  const Writer& write);
    /// Calls `write` on a worker, in place of any export under way. The window does not close before it ends.
    void startExport(const QString& path, std::function<void(const Progress&)> write);
    [[nodiscard]] bool isWriting() const { return m_saving.busy() || m_exporting.busy(); }

signals:
    /// Of isWriting().
    void writingChanged();

private:
    void askImport(const Source& source, const ImportSettings& settings,
                   const std::function<void(const ImportSettings&)>& chosen);
    void applyToChosenFiles(const Analysis& analysis);
    void saveTo(const std::filesystem::path& path, const std::function<void()>& then);
    void rememberOpened();
    void openOrOfferSeries(const std::vector<std::filesystem::path>& files);
    void openSeries(const std::vector<std::filesystem::path>& files);

    QWidget& m_window;
    Document& m_document;
    Preferences& m_preferences;
    JobRunner m_saving;
    JobRunner m_exporting;
    JobRunner m_looking;
};

/// "A.npy, B.npy"
[[nodiscard]] QString fileNamesText(const QStringList& paths);

/// Those of the measurement, or of all members of its series.
[[nodiscard]] std::vector<std::filesystem::path> filesInUse(const Document& document);

/// How the names of files made from the open data begin.
[[nodiscard]] QString suggestedStem(const Document& document);

} // namespace pagefit
