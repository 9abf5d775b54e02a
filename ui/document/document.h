#pragma once

#include "ui/document/job_runner.h"
#include "ui/document/snapshots.h"
#include "ui/document/view_state.h"

#include <QUndoStack>

#include <chrono>

namespace pagefit {

enum class AfterOpening { Wait, Solve };

/// Files that were read, but that need the user's choice of arrays or channels.
struct PendingImport {
    std::shared_ptr<const Source> source;
    Analysis analysis;
    QString reason;
    AfterOpening then = AfterOpening::Wait;
};

struct Opened;
struct Opener;
class Refitter;

/// The analysis that is open. Views read its snapshots, and change it only through these calls.
/// Opening and fitting run on workers; if they fail or are cancelled, what was shown stays.
class Document : public QObject {
    Q_OBJECT
public:
    Document();
    ~Document() override;

    /// Data files, or one .pagefit file.
    void openFiles(const std::vector<std::filesystem::path>& files, AfterOpening then = AfterOpening::Wait);
    void open(const Analysis& analysis, AfterOpening then = AfterOpening::Wait);
    void openExample(const ExampleEntry& example, AfterOpening then = AfterOpening::Solve);
    /// In bytes, for what is opened from now on. Without one, three quarters of the machine's memory.
    void setMemoryLimit(std::optional<std::size_t> bytes) { m_memoryLimit = bytes; }
    /// Answers choiceNeeded().
    void finishImport(const PendingImport& pending, const ImportSettings& settings);
    /// Imports the open source again, and refits if there was a fit.
    void changeImport(const ImportSettings& settings);

    void solve();
    void setSolver(const std::string& solver);
    /// These can be undone; `what` names the step. The first refits if there is a fit.
    void setOptions(const FitOptions& options, const QString& what);
    void setLimitLines(const std::vector<double>& lines);
    void setRowsExcluded(const std::vector<std::size_t>& rows, bool excluded);
    void setBand(std::optional<Band> band);
    void setRejecting(bool on);
    void applyRemedy(const Remedy& remedy);

    /// The settings as they are now, which the solution may not have caught up with.
    [[nodiscard]] const Analysis& analysis() const { return m_analysis; }
    /// Null before a file is open.
    [[nodiscard]] const std::shared_ptr<const OpenDataset>& dataset() const { return m_dataset; }
    /// Null before the first fit of this dataset.
    [[nodiscard]] const std::shared_ptr<const Solution>& solution() const { return m_solution; }
    /// Whether there is a finished solution, made with the settings as they are now.
    [[nodiscard]] bool isSolved() const;
    [[nodiscard]] bool isFitting() const { return m_fitting.busy(); }
    /// Opening or fitting.
    [[nodiscard]] bool isBusy() const { return m_opening.busy() || m_fitting.busy(); }

    /// The .pagefit file, if the analysis came from one or was saved to one.
    [[nodiscard]] const std::filesystem::path& analysisFile() const { return m_analysisFile; }
    [[nodiscard]] bool hasUnsavedChanges() const;
    void markSaved(const std::filesystem::path& file, const Analysis& saved);

    [[nodiscard]] ViewState& view() { return m_view; }
    /// Give this to a JobRunner to show its progress, Cancel and failures in the window.
    [[nodiscard]] Activity& activity() { return m_activity; }
    [[nodiscard]] QUndoStack& undoStack() { return m_undoStack; }

signals:
    void datasetChanged();
    void analysisChanged();
    /// Also when the solution goes away with its dataset.
    void solutionChanged();
    /// Of isSolved(), isFitting(), isBusy() or hasUnsavedChanges().
    void stateChanged();
    void choiceNeeded(const pagefit::PendingImport& pending);

private:
    void startOpening(std::function<Opened(const Opener&)> work, AfterOpening then);
    void adopt(const Opened& opened, AfterOpening then);
    void adoptImport(const Opened& opened);
    void setDataset(std::shared_ptr<const OpenDataset> dataset, AfterOpening then);
    void applyOptions(const FitOptions& options);
    void refit(std::chrono::milliseconds delay = {});
    void present(const std::shared_ptr<Solution>& solution);

    Analysis m_analysis;
    Analysis m_savedAnalysis;
    std::filesystem::path m_analysisFile;
    std::shared_ptr<const OpenDataset> m_dataset;
    std::shared_ptr<const Solution> m_solution;
    std::shared_ptr<Refitter> m_refitter;
    std::optional<std::size_t> m_memoryLimit;
    std::optional<double> m_plainSeconds; ///< measured once for each click on Solve
    ViewState m_view;
    QUndoStack m_undoStack;
    Activity m_activity;
    JobRunner m_opening{&m_activity};
    JobRunner m_fitting{&m_activity};
};

} // namespace pagefit
