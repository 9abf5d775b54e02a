#include "ui/document/document.h"

#include "compute/base/platform.h"
#include "compute/verify/solvers.h"
#include "io/analysis/settings.h"
#include "io/formats/open_source.h"
#include "io/import/applying.h"
#include "ui/document/series_session.h"
#include "ui/style/text.h"

#include <thread>

namespace pagefit {
namespace {

/// The search takes every core, and would slow the drawing of the first plots on a small machine.
constexpr std::chrono::milliseconds timeToDrawPreview{80};

/// A rig is often driven over a small part of its spectrum, and the rest is grey.
void zoomToExcited(ViewState& view, std::span<const std::uint8_t> driven)
{
    Extent excited;
    for (std::size_t page = 0; page < driven.size(); ++page)
        if (driven[page] != 0)
            excited.include(view.axis()->keyOf(page));
    const Extent full = view.fullRange();
    const double width = excited.high - excited.low;
    if (view.range() == full && !view.logAxis() && width > 0 && 2 * width < full.high - full.low)
        view.setRange(
            {std::max(excited.low - width / 10, full.low), std::min(excited.high + width / 10, full.high)});
}

/// Whether the pages have the spare experiments that an outlier search needs.
bool canSearchOutliers(const OpenDataset& dataset)
{
    return dataset.hasExperiments() && dataset.batch().shape.rows >= dataset.batch().shape.columns + 4;
}

/// A fit without the outlier search is made fit to show, as a preview, only if the search will be slow.
std::shared_ptr<Solution> solutionOf(Runner& runner, const std::shared_ptr<const OpenDataset>& dataset,
                                     Analysis analysis, bool plainly, const Progress& progress)
{
    if (plainly)
        analysis.options.outliers = OutlierMode::Off;
    auto solution = std::make_shared<Solution>();
    static_cast<Outcome&>(*solution) = runner.run(std::move(analysis), progress);
    solution->dataset = dataset;
    if (!solution->fit)
        return solution;
    solution->plainSeconds = solution->fit->seconds;
    const bool ownOnGpu =
        findSolver(solution->fit->solver).role == SolverRole::Own && !solution->fit->gpu.empty();
    solution->device = ownOnGpu ? toQString(solution->fit->gpu) : solverText(solution->fit->solver);
    // On a CPU the search takes as long as some twenty plain fits.
    constexpr double slowSeconds = 0.015;
    solution->preview = plainly && !ownOnGpu && solution->fit->seconds > slowSeconds;
    if (solution->preview || !plainly)
        solution->reduced.emplace(dataset->batch(), *solution->fit, dataset->axis, progress);
    return solution;
}

} // namespace

/// An undoable step from one analysis to another.
class Document::Change : public QUndoCommand {
public:
    Change(Document& document, const QString& text, Analysis before, Analysis after)
        : QUndoCommand(text), m_document(document), m_before(std::move(before)), m_after(std::move(after))
    {
    }

    void undo() override { m_document.apply(m_before); }
    void redo() override { m_document.apply(m_after); }

private:
    Document& m_document;
    Analysis m_before;
    Analysis m_after;
};

Document::Document() : m_series(std::make_unique<SeriesSession>(*this))
{
    m_analysis.options.outliers = OutlierMode::Mark;
    for (const JobRunner* runner : {&m_opening, &m_importing, &m_fitting})
        connect(runner, &JobRunner::changed, this, &Document::stateChanged);
    connect(this, &Document::analysisChanged, this, &Document::stateChanged);
}

Document::~Document()
{
    // All workers should be stopping before any is waited for.
    blockSignals(true);
    m_activity.blockSignals(true);
    m_undoStack.blockSignals(true);
    m_activity.cancelAll();
}

void Document::openFiles(const std::vector<std::filesystem::path>& files, AfterOpening then,
                         const std::vector<Edit>& edits)
{
    startOpening([=, solver = m_analysis.solver, limit = m_memoryLimit](const Progress& progress) {
        Opened opened{requestFor(files, edits, {.solver = solver}), then};
        opened.request.memoryLimit = limit;
        if (files.size() == 1 && edits.empty() && isAnalysisFile(files.front())) {
            opened.analysisFile = absolutePath(files.front());
            opened.then = AfterOpening::Solve;
        }
        return openDataset(std::move(opened), progress);
    });
}

void Document::openApplying(const Analysis& analysis, const std::vector<std::filesystem::path>& files,
                            const std::vector<Edit>& edits)
{
    startOpening([=, limit = m_memoryLimit](const Progress& progress) {
        Opened opened{requestApplying(analysis, files, edits), AfterOpening::Solve};
        opened.request.memoryLimit = limit;
        return openDataset(std::move(opened), progress);
    });
}

void Document::openExample(const ExampleEntry& example, AfterOpening then)
{
    if (example.makeSeries)
        return m_series->open(example.makeSeries);
    startOpening([=, solver = m_analysis.solver](const Progress& progress) {
        Opened opened{.then = then, .dataset = makeExample(example, progress)};
        opened.request.analysis = {{}, opened.dataset->input.settings, solver, {OutlierMode::Mark}};
        return opened;
    });
}

void Document::openMember(const SeriesPlan& plan, std::size_t place, const std::filesystem::path& savedIn)
{
    startOpening([=](const Progress& progress) {
        Opened opened{plan.requestFor(place), AfterOpening::Solve, savedIn, {}, {}, place};
        OpenRequest& request = opened.request;
        if (!request.source)
            request.source = std::make_shared<const Source>(
                openSource(request.analysis.files, progress, request.memoryLimit));
        fitToSource(request);
        return openDataset(std::move(opened), progress, toQString(plan.members[place].name));
    });
}

void Document::finishImport(Opened pending, const ImportSettings& settings)
{
    pending.request.analysis.import = settings;
    startOpening([pending](const Progress& progress) { return openDataset(pending, progress); });
}

void Document::startOpening(std::function<Opened(const Progress&)> work)
{
    m_opening.start("Opening", std::move(work), [this](const Opened& opened) {
        if (!opened.dataset) {
            Q_EMIT choiceNeeded(opened);
            return;
        }
        m_importing.cancel();
        const std::vector<Overlay> kept = std::move(m_analysis.view.overlays);
        m_savedAnalysis = m_analysis = opened.request.analysis;
        std::vector<Overlay>& overlays = m_analysis.view.overlays;
        for (const Overlay& overlay : kept)
            if (std::ranges::count(overlays, overlay.name, &Overlay::name) == 0)
                overlays.push_back(overlay);
        m_analysisFile = opened.analysisFile;
        m_changedInputs = opened.request.changedInputs;
        m_undoStack.clear();
        m_series->documentOpened(opened.member);
        setDataset(opened.dataset, opened.then);
    });
}

void Document::importAgain(const Analysis& analysis, std::function<void(const Opened&)> done)
{
    m_importing.start(
        "Importing",
        [request = OpenRequest{{analysis, m_changedInputs}, m_dataset->source, m_memoryLimit},
         title = m_dataset->title](const Progress& progress) {
            Opened opened = openDataset({request}, progress, title);
            if (!opened.dataset)
                std::rethrow_exception(opened.choiceNeeded);
            return opened;
        },
        std::move(done));
}

void Document::adoptImport(const Opened& opened)
{
    const std::string solver = m_analysis.solver;
    m_analysis = opened.request.analysis;
    m_analysis.solver = solver;
    setDataset(opened.dataset, m_solution || isFitting() ? AfterOpening::Solve : AfterOpening::Wait);
}

bool Document::needsImport(const Analysis& analysis) const
{
    // The points of a roving test are fitted as they are read.
    return analysis.import != m_analysis.import ||
           (analysis.options != m_analysis.options && m_dataset && !m_dataset->input.visits.empty());
}

void Document::change(Analysis analysis, const QString& what)
{
    if (!needsImport(analysis)) {
        if (analysis != m_analysis)
            m_undoStack.push(new Change(*this, what, m_analysis, analysis));
        return;
    }
    // What Automatic chose for one stretch may not suit another.
    if (auto& recording = analysis.import.recording;
        recording && !std::exchange(recording->spectrum.reason, {}).empty())
        recording->spectrum.method = "auto";
    // Only an import that has worked becomes a step.
    importAgain(analysis, [this, what](Opened opened) {
        const Analysis earlier = m_analysis;
        Analysis& later = opened.request.analysis;
        const Batch& before = m_dataset->batch();
        const Batch& after = opened.dataset->batch();
        const bool sameRows = before.rowOrigins == after.rowOrigins && before.shape.rows == after.shape.rows;
        const bool sameAxis =
            before.axis == after.axis || (earlier.import.recording && later.import.recording);
        QStringList dropped;
        if (!sameRows && !std::exchange(later.options.excludedRows, {}).empty())
            dropped.append("The experiments are different ones now, so none is excluded any more.");
        if (!opened.dataset->fitsRows() && opened.dataset->input.visits.empty()) {
            later.options.errors = ErrorSource::Noise;
            later.options.autoWeights = false;
            later.options.estimator = ResponseEstimator::H1;
        }
        if (after.references > 0)
            later.options.estimator = ResponseEstimator::H1;
        if (!sameAxis && std::exchange(later.options.band, std::nullopt))
            dropped.append("The axis has changed, so the band was cleared.");
        adoptImport(opened);
        if (earlier != m_analysis)
            m_undoStack.push(new Change(*this, what, earlier, m_analysis));
        if (!dropped.isEmpty())
            Q_EMIT m_activity.warned(dropped.join(' '));
    });
}

void Document::apply(Analysis analysis)
{
    if (needsImport(analysis)) {
        importAgain(analysis, [this](const Opened& opened) { adoptImport(opened); });
        return;
    }
    m_importing.cancel();
    analysis.solver = m_analysis.solver;
    const Analysis before = std::exchange(m_analysis, std::move(analysis));
    if ((before.options != m_analysis.options || before.loop.role != m_analysis.loop.role) &&
        (m_solution || isFitting()))
        refit();
    if (before.view.range != m_analysis.view.range)
        showTypedRange();
    Q_EMIT analysisChanged();
}

void Document::setDataset(std::shared_ptr<const OpenDataset> dataset, AfterOpening then)
{
    m_dataset = std::move(dataset);
    m_solution.reset();
    m_runner.reset();
    {
        // Nobody should hear of the new state before the views have the new data.
        const QSignalBlocker quiet(this);
        if (then == AfterOpening::Solve && canSolve())
            solve();
        else
            m_fitting.cancel();
        if (!canSolve())
            refit();
    }
    m_view.reset(m_dataset->axis);
    if (m_analysis.view.range)
        showTypedRange();
    if (m_solution)
        zoomToExcited(m_view, m_solution->response.usable);
    Q_EMIT datasetChanged();
    Q_EMIT solutionChanged();
    Q_EMIT analysisChanged();
}

void Document::showTypedRange()
{
    const std::optional<Band>& typed = m_analysis.view.range;
    m_view.setRange(typed ? Extent{typed->low, typed->high} : m_view.fullRange());
}

void Document::solve()
{
    if (!canSolve())
        return;
    m_plainSeconds.reset();
    refit();
}

void Document::refit(std::chrono::milliseconds delay)
{
    if (!m_runner)
        m_runner = std::make_shared<Runner>(std::shared_ptr<const Input>(m_dataset, &m_dataset->input));
    if (!canSolve()) {
        m_solution = solutionOf(*m_runner, m_dataset, m_analysis, false, {});
        Q_EMIT solutionChanged();
        return;
    }
    const bool searching = canSearchOutliers(*m_dataset);
    const bool plainFirst = searching && !m_plainSeconds;
    m_fitting.start(
        plainFirst || !searching ? "Fitting" : "Searching for outliers",
        [runner = m_runner, dataset = m_dataset, analysis = m_analysis, plainFirst,
         delay](const Progress& progress) {
            std::this_thread::sleep_for(delay);
            return solutionOf(*runner, dataset, analysis, plainFirst, progress);
        },
        [this, plainFirst, searching](const std::shared_ptr<Solution>& solution) {
            const bool previewing = solution->preview && !m_solution;
            if (plainFirst) {
                m_plainSeconds = solution->plainSeconds;
                refit(previewing ? timeToDrawPreview : std::chrono::milliseconds());
            } else if (searching) {
                solution->plainSeconds = *m_plainSeconds;
            }
            if (!plainFirst || previewing)
                present(solution);
        });
}

void Document::present(const std::shared_ptr<Solution>& solution)
{
    if (m_solution && !m_solution->preview && m_solution->fit->options != solution->fit->options)
        solution->before = {m_solution->fit->options, m_solution->reduced->statistics};

    if (!std::exchange(m_solution, solution))
        zoomToExcited(m_view, solution->fit->excited);
    if (!m_view.page())
        m_view.selectPage(solution->reduced->tellingPage);
    Q_EMIT solutionChanged();
}

void Document::setSolver(const std::string& solver)
{
    if (solver == m_analysis.solver)
        return;
    m_analysis.solver = solver;
    m_runner.reset();
    if (m_solution || isFitting())
        solve();
    Q_EMIT analysisChanged();
}

void Document::setRowsExcluded(const std::vector<std::size_t>& rows, bool excluded)
{
    FitOptions options = m_analysis.options;
    for (const std::size_t row : rows) {
        if (excluded)
            options.excludedRows.insert(row);
        else
            options.excludedRows.erase(row);
    }
    if (excluded && options.excludedRows.size() >= m_dataset->batch().shape.rows) {
        Q_EMIT m_activity.announced("At least one experiment must stay in the fit.");
        return;
    }
    setOptions(options, (excluded ? "exclude " : "include ") +
                            (rows.size() == 1 ? "experiment " + countText(rows.front() + 1)
                                              : countText(rows.size(), "experiment")));
}

void Document::setBand(std::optional<Band> band)
{
    if (band) {
        const PageAxis& axis = *m_dataset->axis;
        const std::size_t first = axis.firstFrom(band->low);
        if (axis.followsBatchAxis() && (first == axis.size() || axis.keys()[first] > band->high)) {
            Q_EMIT m_activity.announced("That range holds no page, so the band stays as it was.");
            return;
        }
    }
    FitOptions options = m_analysis.options;
    options.band = band;
    setOptions(options, band ? "set the band" : "clear the band");
}

void Document::setStretch(Band seconds)
{
    ImportSettings settings = m_analysis.import;
    settings.recording->spectrum.time = seconds;
    set(&Analysis::import, settings, "pick a stretch");
}

void Document::setWeighing(bool on)
{
    FitOptions options = m_analysis.options;
    options.autoWeights = on;
    setOptions(options, on ? "weigh by noise" : "weigh all alike");
}

void Document::setRejecting(bool on)
{
    FitOptions options = m_analysis.options;
    options.outliers = on ? OutlierMode::Reject : OutlierMode::Mark;
    setOptions(options, on ? "reject outliers" : "keep outliers");
}

void Document::applyRemedy(const Remedy& remedy)
{
    change(edited(m_analysis, remedy.edits), toQString(remedy.label).toLower());
}

bool Document::isSolved() const
{
    return solution() && !m_solution->preview && !isFitting() &&
           m_solution->analysis.options == m_analysis.options &&
           m_solution->analysis.solver == m_analysis.solver;
}

Outcome Document::outcome() const
{
    Outcome outcome = *m_solution;
    outcome.analysis = m_analysis;
    return outcome;
}

bool Document::hasUnsavedChanges(bool closing) const
{
    if (m_series->series())
        return m_series->hasUnsavedChanges();
    // An example has no file to refer to, and the solver changes no more than the last digits.
    Analysis saved = m_savedAnalysis;
    saved.solver = m_analysis.solver;
    if (!closing)
        saved.view.overlays = m_analysis.view.overlays;
    return !m_analysis.files.empty() && saved != m_analysis;
}

void Document::markSaved(const std::filesystem::path& file, const Analysis& saved)
{
    if (saved.files != m_analysis.files)
        return;
    m_analysisFile = file;
    m_savedAnalysis = saved;
    m_changedInputs.clear();
    Q_EMIT stateChanged();
}

} // namespace pagefit
