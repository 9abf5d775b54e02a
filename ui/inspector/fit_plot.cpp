#include "ui/inspector/fit_plot.h"

#include "ui/style/text.h"

namespace pagefit {

FitPlot::FitPlot(Document& document, const InspectedPage& page)
    : ScatterPlot(document, page, "Measured and fitted", "page_fit")
{
}

void FitPlot::rebuild()
{
    const PageValues& values = inspected().values();
    const std::size_t output = inspected().output();
    const auto measured = values.measured(output);
    const auto fitted = values.fitted(output);
    chooseUnit(measured);
    std::vector<Point> points;
    for (std::size_t row = 0; row < measured.size(); ++row) {
        points.push_back({QPointF(fitted[row].real() / unit(), measured[row].real() / unit()), row});
        if (!values.isReal())
            points.push_back(
                {QPointF(fitted[row].imag() / unit(), measured[row].imag() / unit()), row, true});
    }
    setPoints(std::move(points));
    Extent both = extentOf(&QPointF::x);
    both.include(extentOf(&QPointF::y));
    setHome(xAxis, both, 0.08);
    setHome(yAxis, both, 0.08);
    xAxis->setLabel(axisLabel("fitted " + toQString(inspected().solution().batch().outputs[output].name)));
    yAxis->setLabel(axisLabel("measured"));
    if (!values.isReal())
        setLegend({{"Re", theme().series(0), LegendEntry::Shape::Dot},
                   {"Im", theme().series(0), LegendEntry::Shape::Ring}});
}

std::vector<PlotColumn> FitPlot::columns() const
{
    const PageValues& values = inspected().values();
    return rowColumns({{"measured", values.measured(inspected().output())},
                       {"fitted", values.fitted(inspected().output())}});
}

void FitPlot::paintGuide(QCPPainter& painter) const
{
    const double low = std::max(xAxis->range().lower, yAxis->range().lower);
    const double high = std::min(xAxis->range().upper, yAxis->range().upper);
    painter.setPen(QPen(theme().mutedText, 1));
    if (low < high)
        painter.drawLine(QLineF(pixelOf({low, low}), pixelOf({high, high})));
}

} // namespace pagefit
