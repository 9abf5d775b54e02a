#include "ui/document/job_runner.h"

#include "compute/base/errors.h"
#include "compute/base/stopwatch.h"
#include "ui/style/text.h"

#include <atomic>

namespace pagefit {

const JobRunner* Activity::current() const
{
    for (const auto& runner : m_runners)
        if (runner && runner->busy())
            return runner;
    return nullptr;
}

void Activity::cancelAll()
{
    for (const auto& runner : QList(m_runners))
        if (runner)
            runner->cancel();
}

void Activity::attempt(const std::function<void()>& work)
{
    try {
        work();
    } catch (const std::exception&) {
        Q_EMIT failed(std::current_exception());
    }
}

JobRunner::JobRunner(Activity* activity)
{
    if (activity == nullptr)
        return;
    activity->m_runners.removeAll(nullptr);
    activity->m_runners.append(this);
    connect(this, &JobRunner::changed, activity, &Activity::changed);
    connect(this, &JobRunner::failed, activity, &Activity::failed);
    connect(this, &QObject::destroyed, activity, &Activity::changed, Qt::QueuedConnection);
}

JobRunner::~JobRunner()
{
    m_stop.request_stop();
    m_worker = {};
}

void JobRunner::cancel()
{
    m_stop.request_stop();
    ++m_latest;
    if (std::exchange(m_busy, false))
        Q_EMIT changed();
}

void JobRunner::enqueue(const QString& stage, std::function<Delivery(const Progress&)> job,
                        FailureHandler onFailure)
{
    m_stop.request_stop();
    m_stop = {};
    const quint64 number = ++m_latest;
    if (!onFailure)
        onFailure = [this](const std::exception_ptr& failure) { Q_EMIT failed(failure); };
    const auto fail = [this, number, onFailure] {
        deliver(number, [onFailure, failure = std::current_exception()] { onFailure(failure); });
    };
    // Unlike a pool, a thread of its own says when it cannot start.
    try {
        m_worker = std::jthread([this, number, job = std::move(job), fail, progress = progressFor(number),
                                 earlier = std::move(m_worker)]() mutable {
            earlier = {};
            try {
                if (!progress.stop.stop_requested())
                    deliver(number, job(progress));
            } catch (const Cancelled&) {
                deliver(number, [] {});
            } catch (...) {
                fail();
            }
        });
    } catch (const std::system_error&) {
        fail();
    }
    m_busy = true;
    m_stage = stage;
    m_fraction = -1;
    Q_EMIT changed();
}

Progress JobRunner::progressFor(quint64 job)
{
    // Many threads report often, and the event loop needs only a few reports a second.
    constexpr double pauseSeconds = 0.05;
    const auto listener = [this, job, clock = Stopwatch(), due = std::make_shared<std::atomic<double>>(0)](
                              std::string_view stage, double fraction) {
        const double now = clock.seconds();
        double expected = due->load();
        if (now < expected || !due->compare_exchange_strong(expected, now + pauseSeconds))
            return;
        QMetaObject::invokeMethod(this, [this, job, fraction, text = toQString(stage)] {
            if (job != m_latest || !m_busy)
                return;
            m_stage = text;
            m_fraction = fraction;
            Q_EMIT changed();
        });
    };
    return {.listener = listener, .stop = m_stop.get_token()};
}

void JobRunner::deliver(quint64 job, Delivery delivery)
{
    const auto arrive = [this, job, delivery = std::move(delivery)] {
        if (job != m_latest)
            return;
        m_busy = false;
        const QPointer<JobRunner> alive(this);
        delivery();
        if (alive)
            Q_EMIT changed();
    };
    QMetaObject::invokeMethod(this, arrive, Qt::QueuedConnection);
}

QString failureText(const std::exception_ptr& failure)
{
    try {
        std::rethrow_exception(failure);
    } catch (const std::bad_alloc&) {
        return "There is not enough memory. Close other programs, or use fewer pages.";
    } catch (const InputError& error) {
        QString text = toQString(error.cause());
        for (const Remedy& remedy : error.remedies())
            text += (error.remedies().size() == 1 ? ' ' : '\n') + toQString(remedy.label) + '.';
        return text;
    } catch (const std::exception& error) {
        return QString::fromUtf8(error.what());
    } catch (...) {
        return "An unknown error stopped the work.";
    }
}

} // namespace pagefit
