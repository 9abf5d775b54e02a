#pragma once

#include "compute/verify/accuracy/audit.h"
#include "ui/plots/plot.h"

namespace pagefit {

/// For each page, the residual of an audited X beside the best possible, and its distance from our X.
class AuditPlot : public Plot {
public:
    explicit AuditPlot(Document& document);

    /// It belongs to the open dataset, or is null.
    void setAudit(std::shared_ptr<const Audit> audit);
    [[nodiscard]] bool hasData() const override { return m_audit != nullptr; }

protected:
    void rebuild() override;

private:
    std::shared_ptr<const Audit> m_audit;
    QCPAxisRect* m_distances;
};

} // namespace pagefit
