#pragma once

#include "ui/plots/plot.h"

namespace pagefit {

/// The mode indicator of the data under that of the model, so that a peak which the model lacks stands out.
class IndicatorPlot : public Plot {
    Q_OBJECT
public:
    explicit IndicatorPlot(Document& document);

    /// `fitted` has a model, or is null.
    void setModel(std::shared_ptr<const Solution> fitted);
    [[nodiscard]] bool hasData() const override { return m_fitted != nullptr; }

signals:
    void pageChosen();

protected:
    void rebuild() override;
    void pick(const QCPAxisRect& panel, QPointF at) override;

private:
    std::shared_ptr<const Solution> m_fitted;
};

} // namespace pagefit
