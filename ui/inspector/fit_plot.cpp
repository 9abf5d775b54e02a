#include "ui/inspector/fit_plot.h"

namespace pagefit {

FitPlot::FitPlot(Document& document, const InspectedPage& page)
    : ScatterPlot(document, page, "Measured and fitted", "page_fit")
{
    yAxis->setLabel("measured");
}

void FitPlot::rebuild()
{
    const PageValues& values = inspected().values();
    const std::size_t output = inspected().output();
    const auto measured = values.measured(output);
    const auto fitted = values.fitted(output);
    std::vector<Point> points;
    for (std::size_t row = 0; row < measured.size(); ++row) {
        points.push_back({{fitted[row].real(), measured[row].real()}, row});
        if (!values.isReal())
            points.push_back({{fitted[row].imag(), measured[row].imag()}, row, true});
    }
    setPoints(std::move(points));
    setHome(xAxis, extentOf(&QPointF::x), 0.08);
    setHome(yAxis, extentOf(&QPointF::y), 0.08);
    xAxis->setLabel("fitted " + outputText());
    if (!values.isReal())
        setLegend({{"Re", theme().series(output), LegendEntry::Shape::Dot},
                   {"Im", theme().series(output), LegendEntry::Shape::Ring}});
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
