#pragma once

#include "ui/plots/map_plot.h"

namespace pagefit {

/// The score of each experiment on each page, with the outliers marked and the isolated ones ringed.
class ScoreMapPlot : public MapPlot {
public:
    explicit ScoreMapPlot(Document& document);

    [[nodiscard]] bool hasData() const override;

protected:
    [[nodiscard]] Content contentOf(const Solution& solution) const override;
    [[nodiscard]] QString emptyText() const override;

private:
    void paintRings(QCPPainter& painter) const;
};

} // namespace pagefit
