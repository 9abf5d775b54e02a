#pragma once

#include "ui/inspector/scatter_plot.h"

namespace pagefit {

/// Measured against fitted values of one page. The fit makes the diagonal their best-fit line.
class FitPlot : public ScatterPlot {
public:
    FitPlot(Document& document, const InspectedPage& page);

protected:
    void rebuild() override;
    [[nodiscard]] std::vector<PlotColumn> columns() const override;
    void paintGuide(QCPPainter& painter) const override;
};

} // namespace pagefit
