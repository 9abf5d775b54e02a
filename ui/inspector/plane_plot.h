#pragma once

#include "ui/inspector/scatter_plot.h"

namespace pagefit {

/// The residuals of one page in the complex plane, around a circle of their root mean square.
/// Real residuals have no plane, and are shown against the experiment.
class PlanePlot : public ScatterPlot {
public:
    PlanePlot(Document& document, const InspectedPage& page);

protected:
    void rebuild() override;
    [[nodiscard]] std::vector<PlotColumn> columns() const override;
    void paintGuide(QCPPainter& painter) const override;

private:
    void keepCirclesRound();

    double m_reach = 1; ///< of the farthest part of any residual
};

} // namespace pagefit
