#pragma once

#include "ui/plots/map_plot.h"

namespace pagefit {

/// The residual of each experiment on each page, relative to the size of the measurement there.
class ErrorMapPlot : public MapPlot {
public:
    explicit ErrorMapPlot(Document& document);

protected:
    [[nodiscard]] Content contentOf(const Solution& solution) const override;
    [[nodiscard]] QString emptyText() const override;
};

} // namespace pagefit
