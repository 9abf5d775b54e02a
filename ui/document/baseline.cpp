#include "ui/document/baseline.h"

#include "compute/base/errors.h"
#include "compute/solve/kernel/work.h"

namespace pagefit {

Baseline::Baseline(Document& document) : m_document(document), m_jobs(&document.activity())
{
    // The pause keeps the cores free for drawing, and for the next of several quick clicks.
    m_pause.setSingleShot(true);
    m_pause.setInterval(400);
    connect(&m_pause, &QTimer::timeout, this, &Baseline::start);
    connect(&m_jobs, &JobRunner::changed, this, [this] {
        if (!m_jobs.busy())
            Q_EMIT changed();
    });
    connect(&document, &Document::stateChanged, this, &Baseline::followDocument);
    connect(&document, &Document::solutionChanged, this, [this] {
        m_result.reset();
        m_failure.clear();
        m_tried = false;
        m_jobs.cancel();
        followDocument();
        Q_EMIT changed();
    });
}

void Baseline::followDocument()
{
    if (m_document.isBusy()) {
        m_tried = m_tried && !m_jobs.busy();
        m_pause.stop();
        m_jobs.cancel();
    } else if (m_document.isSolved() && m_document.dataset()->fitsRows() && !m_tried &&
               m_document.solution()->fit->solver != "eigen") {
        m_pause.start();
    }
}

void Baseline::start()
{
    m_tried = true;
    m_jobs.start(
        "Running the Eigen baseline",
        [solution = m_document.solution()](const Progress& progress) {
            // Eigen cannot be stopped within a page, and this one would take it seconds.
            if (fitWork(solution->batch().shape) > 4e9)
                throw InputError(
                    "The pages are too large for a quick baseline. The Solvers tab can run Eigen.");
            // Marking outliers does not change X.
            const bool rejecting = solution->fit->options.outliers == OutlierMode::Reject;
            Analysis analysis{.solver = "eigen", .options = solution->fit->options};
            analysis.options.outliers = rejecting ? OutlierMode::Reject : OutlierMode::Off;
            const Progress named{[&](std::string_view, double fraction) {
                                     progress.report("Running the Eigen baseline", fraction);
                                 },
                                 progress.stop};
            const auto eigen = run(analysis, solution->input, {}, named).fit;
            return std::make_shared<const Result>(
                Result{rejecting ? solution->fit->seconds : solution->plainSeconds, eigen->seconds,
                       FitDifference(*solution->fit, *eigen, solution->dataset->axis)});
        },
        [this](std::shared_ptr<const Result> result) { m_result = std::move(result); },
        [this](const std::exception_ptr& failure) { m_failure = failureText(failure); });
}

} // namespace pagefit
