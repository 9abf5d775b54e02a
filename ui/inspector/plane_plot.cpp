#include "ui/inspector/plane_plot.h"

#include "ui/style/text.h"

namespace pagefit {

PlanePlot::PlanePlot(Document& document, const InspectedPage& page)
    : ScatterPlot(document, page, "Residuals of the page", "page_residuals")
{
    connect(this, &QCustomPlot::afterLayout, this, &PlanePlot::keepCirclesRound);
}

void PlanePlot::rebuild()
{
    const PageValues& values = inspected().values();
    const auto residuals = values.residuals(inspected().output());
    chooseUnit(residuals);
    std::vector<Point> points;
    for (std::size_t row = 0; row < residuals.size(); ++row) {
        const Complex residual = residuals[row] / unit();
        points.push_back({values.isReal() ? QPointF(static_cast<double>(row + 1), residual.real())
                                          : QPointF(residual.real(), residual.imag()),
                          row});
    }
    setPoints(std::move(points));

    Extent parts = extentOf(&QPointF::y);
    if (!values.isReal())
        parts.include(extentOf(&QPointF::x));
    const double rms = values.rmsResidual(inspected().output());
    m_reach = std::max({-parts.low, parts.high, rms / unit()});
    setHome(xAxis, values.isReal() ? extentOf(&QPointF::x) : Extent{-m_reach, m_reach});
    setHome(yAxis, {-m_reach, m_reach}, 0.08);
    xAxis->setLabel(values.isReal() ? "experiment" : axisLabel("real part"));
    yAxis->setLabel(values.isReal() ? axisLabel("residual") : "imaginary part");
    setLegend({{"rms " + numberText(rms, 2), theme().mutedText, LegendEntry::Shape::Line}});
}

void PlanePlot::keepCirclesRound()
{
    const QRect box = axisRect()->rect();
    if (!hasData() || !isCurrent() || inspected().values().isReal() || box.isEmpty())
        return;
    const double perPixel = m_reach / std::min(box.width(), box.height());
    setHome(xAxis, {-perPixel * box.width(), perPixel * box.width()}, 0.08);
    setHome(yAxis, {-perPixel * box.height(), perPixel * box.height()}, 0.08);
    axisRect()->update(QCPLayoutElement::upPreparation);
}

std::vector<PlotColumn> PlanePlot::columns() const
{
    return rowColumns({{"residual", inspected().values().residuals(inspected().output())}});
}

void PlanePlot::paintGuide(QCPPainter& painter) const
{
    const double rms = inspected().values().rmsResidual(inspected().output()) / unit();
    painter.setPen(QPen(theme().mutedText, 1));
    painter.setBrush(Qt::NoBrush);
    if (inspected().values().isReal()) {
        for (const double level : {-rms, rms})
            if (yAxis->range().contains(level))
                painter.drawLine(
                    QLineF(pixelOf({xAxis->range().lower, level}), pixelOf({xAxis->range().upper, level})));
    } else if (const QRectF circle(pixelOf({-rms, rms}), pixelOf({rms, -rms}));
               circle.width() + circle.height() < 1e4) {
        painter.drawEllipse(circle);
    }
}

} // namespace pagefit
