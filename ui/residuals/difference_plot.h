#pragma once

#include "ui/document/baseline.h"
#include "ui/plots/stacked_plot.h"

namespace pagefit {

/// How far the answer lies from Eigen's on each page, under the most that rounding can explain.
class DifferencePlot : public StackedPlot {
public:
    DifferencePlot(Document& document, const Baseline& baseline);

    [[nodiscard]] bool hasData() const override;

protected:
    void rebuild() override;
    [[nodiscard]] QString emptyText() const override;

private:
    const Baseline& m_baseline;
};

} // namespace pagefit
