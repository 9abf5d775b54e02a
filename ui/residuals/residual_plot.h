#pragma once

#include "ui/plots/stacked_plot.h"

namespace pagefit {

/// The residual of each page, a line for each output, with mean, deviation and a histogram at the side.
class ResidualPlot : public StackedPlot {
public:
    explicit ResidualPlot(Document& document);

protected:
    void rebuild() override;
    [[nodiscard]] QString emptyText() const override { return "After Solve: how well each page fits."; }
    void extendMenu(QMenu& menu) override;
    void paintSide(QCPPainter& painter, const QRect& strip) const override;

private:
    [[nodiscard]] const Reductions& reduced() const { return *document().solution()->reduced; }
    [[nodiscard]] Extent homeExtent() const;
    void paintMean(QCPPainter& painter) const;

    bool m_logarithmic = true;
};

} // namespace pagefit
