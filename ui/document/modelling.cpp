#include "ui/document/modelling.h"

namespace pagefit {

Modelling::Modelling(Document& document) : m_document(document), m_jobs(&document.activity())
{
    connect(&m_jobs, &JobRunner::changed, this, [this] {
        if (!m_jobs.busy())
            finish();
    });
    connect(&document, &Document::solutionChanged, this, &Modelling::followDocument);
    connect(&document, &Document::stateChanged, this, &Modelling::followDocument);
}

bool Modelling::applies() const
{
    return m_document.dataset() && m_document.dataset()->hertzPerKey > 0;
}

bool Modelling::isExpected() const
{
    const Analysis& analysis = m_document.analysis();
    return applies() && (m_result || m_document.dataset()->isFinished() || analysis.import.recording ||
                         analysis.model != ModelOptions());
}

bool Modelling::isCurrent() const
{
    return m_result && m_result->analysis.model == m_options && m_document.hasResponse();
}

void Modelling::setWatched(bool on)
{
    m_watched = on;
    followDocument();
}

void Modelling::whenFitted(std::function<void()> then)
{
    if (isCurrent() || !m_failure.isEmpty() || !applies() || !m_document.hasResponse())
        return then();
    m_then = std::move(then);
    if (!isFitting())
        start();
}

void Modelling::followDocument()
{
    const std::shared_ptr<const Solution> source = m_document.shown();
    const bool moved = source != m_source || m_document.analysis().model != m_options;
    if (moved) {
        if (std::exchange(m_source, source) != source)
            m_result.reset();
        m_options = m_document.analysis().model;
        m_failure.clear();
        m_tried = false;
        m_then = {};
        m_jobs.cancel();
    }
    // A model of a response that is about to be replaced would only take the cores from its successor.
    if (m_document.isFitting() && isFitting()) {
        m_tried = false;
        m_jobs.cancel();
    }
    if (m_watched && !m_tried && applies() && m_document.hasResponse() && !isCurrent())
        start();
    else if (moved)
        Q_EMIT changed();
}

void Modelling::start()
{
    m_tried = true;
    m_jobs.start(
        "Fitting the model",
        [outcome = m_document.outcome(), dataset = m_document.dataset()](const Progress& progress) {
            auto modelled = std::make_shared<Solution>();
            static_cast<Outcome&>(*modelled) = withModel(outcome, progress);
            modelled->dataset = dataset;
            return std::shared_ptr<const Solution>(std::move(modelled));
        },
        [this](std::shared_ptr<const Solution> fitted) { m_result = std::move(fitted); },
        [this](const std::exception_ptr& failure) {
            m_result.reset();
            m_failure = failureText(failure);
        });
    Q_EMIT changed();
}

void Modelling::finish()
{
    const std::function<void()> then = std::exchange(m_then, {});
    Q_EMIT changed();
    if (then && (isCurrent() || !m_failure.isEmpty()))
        then();
}

} // namespace pagefit
