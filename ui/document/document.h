#pragma once

#include "ui/document/job_runner.h"
#include "ui/document/opening.h"
#include "ui/document/view_state.h"

#include <QUndoStack>

#include <chrono>

namespace pagefit {

class SeriesSession;
struct SeriesPlan;

/// The analysis that is open. Views read its snapshots, and change it only through these calls.
/// Opening and fitting run on workers; if they fail or are cancelled, what was shown stays.
class Document : public QObject {
    Q_OBJECT
public:
    Document();
    ~Document() override;

    /// Data files or a .pagefit file, with any settings on top.
    void openFiles(const std::vector<std::filesystem::path>& files, AfterOpening then = AfterOpening::Wait,
                   const std::vector<Edit>& edits = {});
    /// An analysis on other files than its own.
    void openApplying(const Analysis& analysis, const std::vector<std::filesystem::path>& files,
                      const std::vector<Edit>& edits = {});
    void openExample(const ExampleEntry& example, AfterOpening then = AfterOpening::Solve);
    /// For series(): one of its members. `savedIn` is the file of the series, if it has one.
    void openMember(const SeriesPlan& plan, std::size_t place, const std::filesystem::path& savedIn);
    /// In bytes, for what is opened from now on.
    void setMemoryLimit(std::optional<std::size_t> bytes) { m_memoryLimit = bytes; }
    [[nodiscard]] std::optional<std::size_t> memoryLimit() const { return m_memoryLimit; }
    /// Answers choiceNeeded().
    void finishImport(Opened pending, const ImportSettings& settings);

    void solve();
    void setSolver(const std::string& solver);
    /// These can be undone; `what` names the step. They import again if need be, and refit if there is a fit.
    void change(Analysis analysis, const QString& what);
    template <class Part>
    void set(Part Analysis::*part, std::type_identity_t<Part> value, const QString& what)
    {
        Analysis analysis = m_analysis;
        analysis.*part = std::move(value);
        change(std::move(analysis), what);
    }
    void setOptions(const FitOptions& to, const QString& what) { set(&Analysis::options, to, what); }
    void setModelOptions(const ModelOptions& to, const QString& what) { set(&Analysis::model, to, what); }
    void setPresentation(Presentation to, const QString& what) { set(&Analysis::view, std::move(to), what); }
    void setRowsExcluded(const std::vector<std::size_t>& rows, bool excluded);
    void setBand(std::optional<Band> band);
    /// The seconds of each run of a recording to use.
    void setStretch(Band seconds);
    void setRejecting(bool on);
    void setWeighing(bool on);
    void applyRemedy(const Remedy& remedy);

    /// The settings as they are now, which the solution may not have caught up with.
    [[nodiscard]] const Analysis& analysis() const { return m_analysis; }
    /// Null before a file is open.
    [[nodiscard]] const std::shared_ptr<const OpenDataset>& dataset() const { return m_dataset; }
    /// Null before the first fit of this dataset, and for a finished response.
    [[nodiscard]] std::shared_ptr<const Solution> solution() const
    {
        return canSolve() ? m_solution : nullptr;
    }
    /// The same, or else the finished response. solutionChanged() tells of a new one.
    [[nodiscard]] const std::shared_ptr<const Solution>& shown() const { return m_solution; }
    /// Whether that is final: solved with the settings as they are now, or read from a file.
    [[nodiscard]] bool hasResponse() const { return (m_solution && !canSolve()) || isSolved(); }
    /// Of a final response, with the analysis as it is now.
    [[nodiscard]] Outcome outcome() const;
    /// Whether the open data are a measurement, and no finished response.
    [[nodiscard]] bool canSolve() const { return m_dataset && !m_dataset->isFinished(); }
    /// Whether there is a finished solution, made with the settings as they are now.
    [[nodiscard]] bool isSolved() const;
    [[nodiscard]] bool isFitting() const { return m_fitting.busy(); }
    /// Opening or fitting.
    [[nodiscard]] bool isBusy() const { return m_opening.busy() || m_importing.busy() || m_fitting.busy(); }

    /// The .pagefit file, if the analysis came from one or was saved to one.
    [[nodiscard]] const std::filesystem::path& analysisFile() const { return m_analysisFile; }
    /// Overlays stay when other data are opened, so they can be lost only by `closing`.
    [[nodiscard]] bool hasUnsavedChanges(bool closing = true) const;
    void markSaved(const std::filesystem::path& file, const Analysis& saved);

    [[nodiscard]] SeriesSession& series() const { return *m_series; }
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
    void choiceNeeded(const pagefit::Opened& pending);

private:
    class Change;

    [[nodiscard]] bool needsImport(const Analysis& analysis) const;
    void startOpening(std::function<Opened(const Progress&)> work);
    void importAgain(const Analysis& analysis, std::function<void(const Opened&)> done);
    void adoptImport(const Opened& opened);
    void setDataset(std::shared_ptr<const OpenDataset> dataset, AfterOpening then);
    void apply(Analysis analysis);
    void showTypedRange();
    void refit(std::chrono::milliseconds delay = {});
    void present(const std::shared_ptr<Solution>& solution);

    Analysis m_analysis;
    Analysis m_savedAnalysis;
    std::filesystem::path m_analysisFile;
    std::vector<std::string> m_changedInputs;
    std::shared_ptr<const OpenDataset> m_dataset;
    std::shared_ptr<const Solution> m_solution;
    std::shared_ptr<Runner> m_runner; ///< keeps the data on the GPU between fits
    std::optional<std::size_t> m_memoryLimit;
    std::optional<double> m_plainSeconds; ///< measured once for each click on Solve
    ViewState m_view;
    QUndoStack m_undoStack;
    Activity m_activity;
    JobRunner m_opening{&m_activity};
    JobRunner m_importing{&m_activity};
    JobRunner m_fitting{&m_activity};
    std::unique_ptr<SeriesSession> m_series;
};

} // namespace pagefit
