#include "ui/compare/audit_plot.h"

#include "compute/solve/check/no_answer.h"

namespace pagefit {

AuditPlot::AuditPlot(Document& document)
    : Plot(document, "Audit", "audit"), m_distances(new QCPAxisRect(this))
{
    plotLayout()->addElement(1, 0, m_distances);
    xAxis->setTickLabels(false);
    auto* margins = new QCPMarginGroup(this);
    for (QCPAxisRect* panel : axisRects()) {
        panel->setMarginGroup(QCP::msLeft | QCP::msRight, margins);
        for (QCPAxis* axis : panel->axes()) {
            axis->setLayer("axes");
            axis->grid()->setLayer("grid");
        }
    }
}

void AuditPlot::setAudit(std::shared_ptr<const Audit> audit)
{
    m_audit = std::move(audit);
    refresh();
}

void AuditPlot::rebuild()
{
    const auto add = [&](QCPAxisRect* panel, const QString& name, const QColor& colour,
                         const std::function<double(std::size_t)>& valueOfPage) {
        return addLogTrace(panel, std::make_shared<Trace>(document().view().axis(), valueOfPage), name,
                           colour);
    };
    const auto frame = [&](QCPAxisRect* panel, const QString& label, Extent extent) {
        QCPAxis* values = panel->axis(QCPAxis::atLeft);
        linkPageAxis(panel->axis(QCPAxis::atBottom), panel == m_distances);
        setLogarithmic(values, true);
        values->setLabel(label);
        setHome(values, extent);
    };
    const Audit& audit = *m_audit;
    const auto distanceWhere = [&](bool failed) {
        return [&audit, failed](std::size_t page) {
            return (audit.theirs.status[page] == PageStatus::Failed) == failed ? audit.distance[page]
                                                                               : noValue;
        };
    };

    Extent residuals = add(axisRect(0), "its residual (%)", theme().series(1),
                           [&](std::size_t page) { return 100 * worstRelres(audit.theirs, page); });
    residuals.include(add(axisRect(0), "best possible (%)", theme().series(0),
                          [&](std::size_t page) { return 100 * worstRelres(audit.ours, page); }));
    frame(axisRect(0), "residual (%)", residuals);

    Extent distances = add(m_distances, "distance, right pages", theme().greyed, distanceWhere(false));
    distances.include(add(m_distances, "distance, wrong pages", theme().bad, distanceWhere(true)));
    distances.include(1e-16);
    frame(m_distances, "distance from our X", distances);
}

} // namespace pagefit
