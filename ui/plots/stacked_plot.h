#pragma once

#include "ui/plots/plot.h"

namespace pagefit {

/// One panel along the pages, with fixed margins so that such plots line up one above the other.
class StackedPlot : public Plot {
public:
    StackedPlot(Document& document, QString title, const QString& fileStem);

protected:
    /// Call this first in rebuild().
    void arrangePanel(bool labelled = true);
    /// Paints the strip to the right of the panel.
    virtual void paintSide(QCPPainter& /*painter*/, const QRect& /*strip*/) const {}
};

} // namespace pagefit
