#include "ui/plots/map_plot.h"

#include "ui/plots/log_ticker.h"
#include "ui/plots/map_image.h"
#include "ui/style/text.h"

namespace pagefit {

MapPlot::MapPlot(Document& document, QString title, const QString& fileStem)
    : StackedPlot(document, std::move(title), fileStem)
{
    const auto wholeNumbers = QSharedPointer<QCPAxisTickerFixed>::create();
    wholeNumbers->setScaleStrategy(QCPAxisTickerFixed::ssMultiples);
    yAxis->setTicker(wholeNumbers);
    yAxis->setRangeReversed(true);
    xAxis->grid()->setVisible(false);
    yAxis->grid()->setVisible(false);
    new Painted(this, "overlay", [this](QCPPainter& painter) { paintSelectedRow(painter); });
}

void MapPlot::rebuild()
{
    const auto& solution = document().solution();
    const Content content = contentOf(*solution);
    arrangePanel();
    yAxis->setLabel("experiment");
    setHome(yAxis, {0.5, static_cast<double>(solution->fit->shape.rows) + 0.5}, 0);
    new MapImage(axisRect(), solution, *content.values, content.marks,
                 MapColours(theme(), content.scale, content.strength), document().view().cover());

    if (content.marks != nullptr)
        addLegend({"outlier", theme().outlier});
    if (solution->fit->summary.counts.nonFinite > 0 && content.marks == nullptr)
        addLegend({"NaN or Inf", theme().nonFinite});
    if (!solution->fit->options.excludedRows.empty() || content.marks != nullptr)
        addLegend({content.marks != nullptr ? "not judged" : "left out", MapColours::blank(theme())});
}

std::vector<PlotColumn> MapPlot::columns() const
{
    const Solution& solution = *document().solution();
    const Content content = contentOf(solution);
    const Shape shape = solution.fit->shape;
    std::vector<PlotColumn> table = pageColumns();
    for (std::size_t row = 0; row < shape.rows; ++row) {
        PlotColumn column{"experiment " + QString::number(row + 1), std::vector<double>(shape.pages)};
        for (std::size_t page = 0; page < shape.pages; ++page)
            column.values[page] = content.values->at(page, row);
        table.push_back(std::move(column));
    }
    return table;
}

Cell MapPlot::cellUnder(QPointF at) const
{
    const Solution& solution = *document().solution();
    const CellMap<float>& values = *contentOf(solution).values;
    const PageAxis& axis = *solution.dataset->axis;
    const auto rowAt = [&](double coordinate) {
        return static_cast<std::size_t>(
            std::clamp(coordinate - 0.5, 0.0, static_cast<double>(solution.fit->shape.rows - 1)));
    };
    // The user aims at the colour, which is that of the largest cell in the pixel.
    const QPointF pixel(xAxis->coordToPixel(at.x()), yAxis->coordToPixel(at.y()));
    constexpr double reach = 3.5;
    const std::size_t end = axis.firstFrom(xAxis->pixelToCoord(pixel.x() + reach));
    const std::size_t firstRow = rowAt(yAxis->pixelToCoord(pixel.y() - 1));
    const std::size_t lastRow = rowAt(yAxis->pixelToCoord(pixel.y() + 1));
    Cell best{axis.pageAt(axis.nearestPosition(at.x())), rowAt(at.y())};
    for (std::size_t position = axis.firstFrom(xAxis->pixelToCoord(pixel.x() - reach)); position < end;
         ++position)
        for (std::size_t row = firstRow; row <= lastRow; ++row)
            if (values.at(axis.pageAt(position), row) > values.at(best.page, best.row))
                best = {axis.pageAt(position), row};
    return best;
}

QString MapPlot::describe(const QCPAxisRect& /*panel*/, QPointF at) const
{
    const Solution& solution = *document().solution();
    const Content content = contentOf(solution);
    const Cell cell = cellUnder(at);
    const float value = content.values->at(cell.page, cell.row);
    QStringList parts{pageText(solution.batch(), cell.page), rowText(solution.batch(), cell.row)};
    if (!std::isnan(value))
        parts.append(content.quantity + ": " + content.valueText(value));
    if (!solution.fit->outlier.empty() &&
        solution.fit->outlier[cell.page * solution.fit->shape.rows + cell.row] != 0)
        parts.append("outlier");
    if (!solution.fit->usesRow(cell.page, cell.row))
        parts.append("left out");
    return parts.join("   ");
}

void MapPlot::pick(const QCPAxisRect& /*panel*/, QPointF at)
{
    const Cell cell = cellUnder(at);
    document().view().inspect(cell.page, cell.row);
}

void MapPlot::paintSide(QCPPainter& painter, const QRect& strip) const
{
    const Content content = contentOf(*document().solution());
    const MapColours colours(theme(), content.scale, content.strength);
    const QRect bar(strip.topLeft(), QSize(em(), strip.height()));
    painter.drawImage(bar, colours.bar());
    painter.setPen(QPen(theme().border, 0));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(bar.adjusted(0, 0, -1, -1));

    LogTicker ticker;
    ticker.setTickCount(std::clamp(bar.height() / (2 * em()), 2, 6));
    QVector<double> ticks;
    ticker.generate({content.scale.low, content.scale.high}, locale(), 'g', 3, ticks, nullptr, nullptr);
    painter.setFont(typeface());
    painter.setPen(theme().mutedText);
    for (const double tick : ticks) {
        const int y = bar.bottom() - qRound(colours.fraction(tick) * bar.height());
        painter.drawText(QRect(bar.right() + em() / 2, y - em(), strip.width(), 2 * em()), Qt::AlignVCenter,
                         content.valueText(tick));
    }
}

void MapPlot::paintSelectedRow(QCPPainter& painter) const
{
    const ViewState& view = document().view();
    if (printing() || !view.row() || !yAxis->range().contains(static_cast<double>(*view.row()) + 1))
        return;
    const double y = yAxis->coordToPixel(static_cast<double>(*view.row()) + 1);
    const double right = axisRect()->right() + 1;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().text);
    painter.drawPolygon(QPolygonF({{right + 7, y - 4}, {right + 7, y + 4}, {right, y}}));
    if (view.page() && xAxis->range().contains(view.axis()->keyOf(*view.page()))) {
        painter.setPen(QPen(theme().text, 1.2));
        painter.setBrush(Qt::NoBrush);
        painter.drawEllipse(QPointF(xAxis->coordToPixel(view.axis()->keyOf(*view.page())), y), 7, 7);
    }
}

} // namespace pagefit
