#pragma once

#include <qcustomplot.h>

#include <functional>

namespace pagefit {

/// Draws on a layer of a plot, in pixels. The plot owns it.
class Painted : public QCPLayerable {
public:
    Painted(QCustomPlot* plot, const QString& layer, std::function<void(QCPPainter&)> paint)
        : QCPLayerable(plot, layer), m_paint(std::move(paint))
    {
    }

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
    void draw(QCPPainter* painter) override { m_paint(*painter); }

private:
    std::function<void(QCPPainter&)> m_paint;
};

/// A plottable that draws itself within its panel, and takes no part in QCustomPlot's selection or scaling.
class PanelArt : public QCPAbstractPlottable {
public:
    explicit PanelArt(const QCPAxisRect* panel)
        : QCPAbstractPlottable(panel->axis(QCPAxis::atBottom), panel->axis(QCPAxis::atLeft))
    {
    }

    double selectTest(const QPointF& /*at*/, bool /*onlySelectable*/, QVariant* /*details*/) const override
    {
        return -1;
    }
    QCPRange getKeyRange(bool& found, QCP::SignDomain /*sign*/) const override
    {
        found = false;
        return {};
    }
    QCPRange getValueRange(bool& found, QCP::SignDomain sign, const QCPRange& /*keys*/) const override
    {
        return getKeyRange(found, sign);
    }

protected:
    void drawLegendIcon(QCPPainter* /*painter*/, const QRectF& /*rect*/) const override {}
};

} // namespace pagefit
