#include "ui/document/document.h"

#include "io/analysis/analysis_file.h"
#include "io/analysis/settings.h"
#include "ui/document/opening.h"
#include "ui/document/refitter.h"
#include "ui/style/text.h"

#include <thread>

namespace pagefit {
namespace {

/// The search takes every core, and would slow the drawing of the first plots on a small machine.
constexpr std::chrono::milliseconds timeToDrawPreview{80};

/// An undoable step from one value of a setting to another.
template <class Value>
class SettingChange : public QUndoCommand {
public:
    SettingChange(const QString& text, Value before, Value after, std::function<void(const Value&)> apply)
        : QUndoCommand(text), m_before(std::move(before)), m_after(std::move(after)),
          m_apply(std::move(apply))
    {
    }

    void undo() override { m_apply(m_before); }
    void redo() override { m_apply(m_after); }

private:
    Value m_before;
    Value m_after;
    std::function<void(const Value&)> m_apply;
};

/// A rig is often driven over a small part of its spectrum, and the rest is grey.
void zoomToExcited(ViewState& view, const Fit& fit)
{
    Extent excited;
    for (std::size_t page = 0; page < fit.shape.pages; ++page)
        if (fit.excited[page] != 0)
            excited.include(view.axis()->keyOf(page));
    const Extent full = view.fullRange();
    const double width = excited.high - excited.low;
    if (view.range() == full && !view.logAxis() && width > 0 && 2 * width < full.high - full.low)
        view.setRange(
            {std::max(excited.low - width / 10, full.low), std::min(excited.high + width / 10, full.high)});
}

} // namespace

Document::Document()
{
    m_analysis.options.outliers = OutlierMode::Mark;
    connect(&m_opening, &JobRunner::changed, this, &Document::stateChanged);
    connect(&m_fitting, &JobRunner::changed, this, &Document::stateChanged);
    connect(this, &Document::analysisChanged, this, &Document::stateChanged);
}

Document::~Document()
{
    // Both workers should be stopping before either is waited for.
    blockSignals(true);
    m_activity.blockSignals(true);
    m_undoStack.blockSignals(true);
    m_activity.cancelAll();
}

void Document::openFiles(const std::vector<std::filesystem::path>& files, AfterOpening then)
{
    if (files.size() == 1 && isAnalysisFile(files.front()))
        startOpening([file = files.front()](const Opener& opener) { return opener.analysisFile(file); },
                     AfterOpening::Solve);
    else
        open({.files = files, .solver = m_analysis.solver}, then);
}

void Document::open(const Analysis& analysis, AfterOpening then)
{
    startOpening([analysis](const Opener& opener) { return opener.inputs(analysis); }, then);
}

void Document::openExample(const ExampleEntry& example, AfterOpening then)
{
    startOpening(
        [example, solver = m_analysis.solver](const Opener& opener) {
            Opened opened = opener.example(example);
            opened.analysis.solver = solver;
            return opened;
        },
        then);
}

void Document::finishImport(const PendingImport& pending, const ImportSettings& settings)
{
    Analysis analysis = pending.analysis;
    analysis.import = settings;
    startOpening(
        [analysis, source = pending.source](const Opener& opener) { return opener.arrays(source, analysis); },
        pending.then);
}

void Document::startOpening(std::function<Opened(const Opener&)> work, AfterOpening then)
{
    m_opening.start(
        "Opening",
        [work = std::move(work), limit = m_memoryLimit](const Progress& progress) {
            return work({progress, limit});
        },
        [this, then](const Opened& opened) { adopt(opened, then); });
}

void Document::adopt(const Opened& opened, AfterOpening then)
{
    if (!opened.dataset) {
        Q_EMIT choiceNeeded({opened.source, opened.analysis, opened.choiceNeeded, then});
    } else {
        m_analysis = opened.analysis;
        if (m_analysis.options.outliers == OutlierMode::Off)
            m_analysis.options.outliers = OutlierMode::Mark;
        m_savedAnalysis = m_analysis;
        m_analysisFile = opened.analysisFile;
        m_undoStack.clear();
        setDataset(opened.dataset, then);
    }
    if (!opened.changedInputs.isEmpty())
        Q_EMIT m_activity.warned(opened.changedInputs.join('\n'));
}

void Document::changeImport(const ImportSettings& settings)
{
    if (!m_dataset || !m_dataset->source || settings == m_analysis.import)
        return;
    Analysis analysis = m_analysis;
    analysis.import = settings;
    m_opening.start(
        "Importing",
        [analysis, source = m_dataset->source, title = m_dataset->title,
         limit = m_memoryLimit](const Progress& progress) {
            Opened opened = Opener{progress, limit}.arrays(source, analysis, title);
            if (!opened.dataset)
                throw InputError(opened.choiceNeeded.toStdString());
            return opened;
        },
        [this](const Opened& opened) { adoptImport(opened); });
}

void Document::adoptImport(const Opened& opened)
{
    const Batch& before = m_dataset->batch();
    const Batch& after = opened.dataset->batch();
    const bool sameRows = std::ranges::equal(before.rowOrigins, after.rowOrigins,
                                             [](const auto& a, const auto& b) {
                                                 return a.run == b.run && a.startSeconds == b.startSeconds &&
                                                        a.endSeconds == b.endSeconds;
                                             }) &&
                          before.shape.rows == after.shape.rows;
    const bool sameAxis =
        before.axis == after.axis || (m_analysis.import.recording && opened.analysis.import.recording);
    QStringList dropped;
    if (!sameRows && !std::exchange(m_analysis.options.excludedRows, {}).empty())
        dropped.append("The experiments are different ones now, so none is excluded any more.");
    if (!sameAxis && std::exchange(m_analysis.options.band, std::nullopt))
        dropped.append("The axis has changed, so the band was cleared.");
    if (!sameRows || !sameAxis)
        m_undoStack.clear();
    m_analysis.import = opened.analysis.import;
    setDataset(opened.dataset, m_solution || isFitting() ? AfterOpening::Solve : AfterOpening::Wait);
    if (!dropped.isEmpty())
        Q_EMIT m_activity.warned(dropped.join(' '));
}

void Document::setDataset(std::shared_ptr<const OpenDataset> dataset, AfterOpening then)
{
    m_dataset = std::move(dataset);
    m_solution.reset();
    m_refitter.reset();
    {
        // Nobody should hear of the new state before the views have the new data.
        const QSignalBlocker quiet(this);
        if (then == AfterOpening::Solve)
            solve();
        else
            m_fitting.cancel();
    }
    m_view.reset(m_dataset->axis);
    Q_EMIT datasetChanged();
    Q_EMIT solutionChanged();
    Q_EMIT analysisChanged();
}

void Document::solve()
{
    if (!m_dataset)
        return;
    m_plainSeconds.reset();
    refit();
}

void Document::refit(std::chrono::milliseconds delay)
{
    if (!m_refitter)
        m_refitter = std::make_shared<Refitter>(m_dataset, m_analysis.solver);
    const bool searching = canSearchOutliers(m_dataset->batch().shape);
    const bool plainFirst = searching && !m_plainSeconds;
    m_fitting.start(
        plainFirst || !searching ? "Fitting" : "Searching for outliers",
        [refitter = m_refitter, analysis = m_analysis, plainFirst, delay](const Progress& progress) {
            std::this_thread::sleep_for(delay);
            return plainFirst ? refitter->fitPlainly(analysis, progress)
                              : refitter->fitFully(analysis, progress);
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
    if (m_solution && !m_solution->preview && m_solution->fit.options != solution->fit.options)
        solution->before = {m_solution->fit.options, m_solution->reduced->statistics};
    solution->analysis.limitLines = m_analysis.limitLines;
    if (!std::exchange(m_solution, solution))
        zoomToExcited(m_view, solution->fit);
    if (!m_view.page())
        m_view.selectPage(solution->reduced->worstPage.value_or(0));
    Q_EMIT solutionChanged();
}

void Document::setSolver(const std::string& solver)
{
    if (solver == m_analysis.solver)
        return;
    m_analysis.solver = solver;
    m_refitter.reset();
    if (m_solution || isFitting())
        solve();
    Q_EMIT analysisChanged();
}

void Document::setOptions(const FitOptions& options, const QString& what)
{
    if (options != m_analysis.options)
        m_undoStack.push(new SettingChange<FitOptions>(
            what, m_analysis.options, options, [this](const FitOptions& value) { applyOptions(value); }));
}

void Document::applyOptions(const FitOptions& options)
{
    m_analysis.options = options;
    if (m_solution || isFitting())
        refit();
    Q_EMIT analysisChanged();
}

void Document::setLimitLines(const std::vector<double>& lines)
{
    const auto apply = [this](const std::vector<double>& value) {
        m_analysis.limitLines = value;
        Q_EMIT analysisChanged();
    };
    if (lines != m_analysis.limitLines)
        m_undoStack.push(new SettingChange<std::vector<double>>("change limit lines", m_analysis.limitLines,
                                                                lines, apply));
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

void Document::setRejecting(bool on)
{
    FitOptions options = m_analysis.options;
    options.outliers = on ? OutlierMode::Reject : OutlierMode::Mark;
    setOptions(options, on ? "reject outliers" : "keep outliers");
}

void Document::applyRemedy(const Remedy& remedy)
{
    const Analysis mended = edited(m_analysis, remedy.edits);
    setOptions(mended.options, toQString(remedy.label).toLower());
    changeImport(mended.import);
}

bool Document::isSolved() const
{
    return m_solution && !m_solution->preview && !isFitting() &&
           m_solution->analysis.options == m_analysis.options &&
           m_solution->analysis.solver == m_analysis.solver;
}

bool Document::hasUnsavedChanges() const
{
    // An example has no file to refer to, and the solver changes no more than the last digits.
    Analysis saved = m_savedAnalysis;
    saved.solver = m_analysis.solver;
    return !m_analysis.files.empty() && saved != m_analysis;
}

void Document::markSaved(const std::filesystem::path& file, const Analysis& saved)
{
    if (saved.files != m_analysis.files)
        return;
    m_analysisFile = file;
    m_savedAnalysis = saved;
    Q_EMIT stateChanged();
}

} // namespace pagefit
