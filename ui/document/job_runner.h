#pragma once

#include "compute/base/progress.h"

#include <QObject>
#include <QPointer>

#include <exception>
#include <memory>
#include <thread>
#include <type_traits>

namespace pagefit {

class JobRunner;

/// All the work that the status bar shows, and that its Cancel button stops.
class Activity : public QObject {
    Q_OBJECT
public:
    /// The first runner that has a job, or null.
    [[nodiscard]] const JobRunner* current() const;
    void cancelAll();
    /// Does work on this thread, and tells of its failure as of a job's.
    void attempt(const std::function<void()>& work);

signals:
    void changed();
    /// From a job that has no handler of its own.
    void failed(const std::exception_ptr& failure);
    /// Plain text that the user must not miss, though the work went on.
    void warned(const QString& message);
    /// Plain text for the status bar, such as "Saved results.csv".
    void announced(const QString& message);

private:
    friend class JobRunner;
    QList<QPointer<JobRunner>> m_runners;
};

/// Runs jobs on a worker, one after another. A new job cancels the one before, whose result is then dropped,
/// so no stale result is ever delivered. The destructor cancels and waits.
class JobRunner : public QObject {
    Q_OBJECT
public:
    using FailureHandler = std::function<void(const std::exception_ptr&)>;

    explicit JobRunner(Activity* activity = nullptr);
    ~JobRunner() override;

    /// Calls work(const Progress&) on the worker, and then done(result), or done(), on this thread.
    /// `work` must own what it touches: capture shared pointers and values, never a widget.
    template <class Work, class Done>
    void start(const QString& stage, Work work, Done done, const FailureHandler& onFailure = {})
    {
        enqueue(
            stage,
            [work = std::move(work), done = std::move(done)](const Progress& progress) mutable -> Delivery {
                using Result = std::invoke_result_t<Work&, const Progress&>;
                if constexpr (std::is_void_v<Result>) {
                    work(progress);
                    return done;
                } else {
                    return [done, result = std::make_shared<Result>(work(progress))]() mutable {
                        done(std::move(*result));
                    };
                }
            },
            onFailure);
    }

    void cancel();
    [[nodiscard]] bool busy() const { return m_busy; }
    [[nodiscard]] const QString& stage() const { return m_stage; }
    /// Negative until the job reports one.
    [[nodiscard]] double fraction() const { return m_fraction; }

signals:
    /// Of busy(), stage() or fraction().
    void changed();
    /// From a job that has no handler of its own.
    void failed(const std::exception_ptr& failure);

private:
    using Delivery = std::function<void()>;

    void enqueue(const QString& stage, std::function<Delivery(const Progress&)> job,
                 FailureHandler onFailure);
    [[nodiscard]] Progress progressFor(quint64 job);
    void deliver(quint64 job, Delivery delivery);

    std::jthread m_worker;
    std::stop_source m_stop;
    quint64 m_latest = 0;
    bool m_busy = false;
    QString m_stage;
    double m_fraction = -1;
};

/// What to tell the user of an exception: its cause and its remedies, with no flags.
[[nodiscard]] QString failureText(const std::exception_ptr& failure);

} // namespace pagefit
