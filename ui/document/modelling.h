#pragma once

#include "ui/document/document.h"

namespace pagefit {

/// Fits the model of the document's response on a worker, but only while somebody wants to see it.
class Modelling : public QObject {
    Q_OBJECT
public:
    explicit Modelling(Document& document);

    /// Whether the open data run along frequencies.
    [[nodiscard]] bool applies() const;
    /// Whether modes belong in a report unasked: pages that merely have frequencies need not be a system's.
    [[nodiscard]] bool isExpected() const;
    /// While it is, every change of the response or of the options starts a fit.
    void setWatched(bool on);
    /// Fits if need be, and calls `then` once there is a model or a failure. After Cancel it does not.
    void whenFitted(std::function<void()> then);

    /// The response on show with its model, though perhaps with earlier options; or null.
    [[nodiscard]] const std::shared_ptr<const Solution>& result() const { return m_result; }
    /// Whether there is a result, made with the settings as they are now.
    [[nodiscard]] bool isCurrent() const;
    [[nodiscard]] bool isFitting() const { return m_jobs.busy(); }
    /// Why those settings gave no model, if they did not.
    [[nodiscard]] const QString& failure() const { return m_failure; }

signals:
    void changed();

private:
    void followDocument();
    void start();
    void finish();

    Document& m_document;
    std::shared_ptr<const Solution> m_source;
    ModelOptions m_options;
    std::shared_ptr<const Solution> m_result;
    QString m_failure;
    std::function<void()> m_then;
    bool m_watched = false;
    bool m_tried = false;
    JobRunner m_jobs;
};

} // namespace pagefit
