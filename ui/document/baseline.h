#pragma once

#include "ui/document/document.h"
#include "ui/reduce/difference.h"

#include <QTimer>

namespace pagefit {

/// A second opinion: solves the same problem with Eigen in the background, whenever the fit has settled.
class Baseline : public QObject {
    Q_OBJECT
public:
    struct Result {
        double ownSeconds = 0;
        double eigenSeconds = 0; ///< for the same work
        FitDifference difference;
    };

    explicit Baseline(Document& document);

    /// Of the document's present solution; null until it is known, and where Eigen made the solution.
    [[nodiscard]] const std::shared_ptr<const Result>& result() const { return m_result; }
    [[nodiscard]] bool isPending() const { return m_pause.isActive() || m_jobs.busy(); }
    /// Why there is no result, if Eigen could not give one.
    [[nodiscard]] const QString& failure() const { return m_failure; }

signals:
    void changed();

private:
    void followDocument();
    void start();

    Document& m_document;
    std::shared_ptr<const Result> m_result;
    QString m_failure;
    bool m_tried = false;
    QTimer m_pause;
    JobRunner m_jobs;
};

} // namespace pagefit
