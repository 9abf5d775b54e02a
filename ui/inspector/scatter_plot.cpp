#include "ui/inspector/scatter_plot.h"

#include "ui/plots/painted.h"
#include "ui/style/text.h"

#include <QToolTip>

namespace pagefit {

ScatterPlot::ScatterPlot(Document& document, const InspectedPage& page, QString title,
                         const QString& fileStem)
    : Plot(document, std::move(title), fileStem), m_page(page)
{
    setMinimumHeight(10 * em());
    for (QCPAxis* axis : {xAxis, yAxis}) {
        axis->ticker()->setTickCount(3);
    }
    new Painted(this, "main", [this](QCPPainter& painter) {
        painter.setClipRect(axisRect()->rect());
        painter.setRenderHint(QPainter::Antialiasing);
        paintGuide(painter);
        paintPoints(painter);
    });
    // A click on a point changes the selection, but should not undo the zoom that found the point.
    connect(&page, &InspectedPage::changed, this,
            [this, shown = std::pair<std::size_t, std::size_t>()]() mutable {
                if (const auto now = m_page.isReady() ? std::pair(m_page.page(), m_page.output()) : shown;
                    std::exchange(shown, now) != now) {
                    forgetZoom(xAxis);
                    forgetZoom(yAxis);
                }
                refresh();
            });
}

QString ScatterPlot::paperTitle() const
{
    return pageText(m_page.solution().batch(), m_page.page()) + " · " + title();
}

bool ScatterPlot::hasData() const
{
    return m_page.isReady() && m_page.solution().fit->status[m_page.page()] != PageStatus::NonFinite;
}

QString ScatterPlot::emptyText() const
{
    return m_page.isReady() ? "This page holds NaN or Inf." : "";
}

void ScatterPlot::chooseUnit(std::span<const Complex> values)
{
    double largest = 0;
    for (std::size_t row = 0; row < values.size(); ++row)
        if (!isExcluded(row))
            largest = std::max({largest, std::abs(values[row].real()), std::abs(values[row].imag())});
    const double thousands = largest > 0 ? std::floor((std::log10(largest) + 1) / 3) : 0;
    m_exponent = 3 * static_cast<int>(std::clamp(thousands, -102.0, 102.0));
    m_unit = std::pow(10.0, m_exponent);
}

QString ScatterPlot::axisLabel(const QString& quantity) const
{
    QString power = m_exponent < 0 ? "10⁻" : "10";
    for (const QChar digit : QString::number(std::abs(m_exponent)))
        power += QString("⁰¹²³⁴⁵⁶⁷⁸⁹").at(digit.digitValue());
    const QString name = toQString(m_page.solution().batch().outputs[m_page.output()].unit);
    const QString counted = m_exponent == 0 ? name : (power + ' ' + name).trimmed();
    return counted.isEmpty() ? quantity : quantity + " (" + counted + ')';
}

bool ScatterPlot::isExcluded(std::size_t row) const
{
    return m_page.solution().fit->options.excludedRows.contains(row);
}

bool ScatterPlot::isOutlier(std::size_t row) const
{
    const Fit& fit = *m_page.solution().fit;
    return !fit.outlier.empty() && fit.outlier[m_page.page() * fit.shape.rows + row] != 0;
}

void ScatterPlot::setPoints(std::vector<Point> points)
{
    m_points = std::move(points);
    std::erase_if(m_points, [](const Point& point) { return !std::isfinite(point.at.x() + point.at.y()); });
    // What matters most is painted last.
    std::stable_partition(m_points.begin(), m_points.end(),
                          [this](const Point& point) { return !isOutlier(point.row); });
}

Extent ScatterPlot::extentOf(double (QPointF::*coordinate)() const) const
{
    Extent extent;
    for (const Point& point : m_points)
        if (!isExcluded(point.row))
            extent.include((point.at.*coordinate)());
    return extent;
}

std::vector<PlotColumn>
ScatterPlot::rowColumns(const QList<std::pair<QString, std::span<const Complex>>>& quantities) const
{
    std::vector<PlotColumn> table{{"experiment"}, {"used"}, {"outlier"}};
    const Fit& fit = *m_page.solution().fit;
    for (std::size_t row = 0; row < fit.shape.rows; ++row) {
        table[0].values.push_back(static_cast<double>(row + 1));
        table[1].values.push_back(fit.usesRow(m_page.page(), row) ? 1 : 0);
        table[2].values.push_back(isOutlier(row) ? 1 : 0);
    }
    const QString output = channelText(m_page.solution().batch().outputs[m_page.output()]);
    for (const auto& [name, values] : quantities) {
        PlotColumn real{name + ' ' + output + " real"};
        PlotColumn imaginary{name + ' ' + output + " imaginary"};
        for (const Complex value : values) {
            real.values.push_back(value.real());
            imaginary.values.push_back(value.imag());
        }
        table.insert(table.end(), {std::move(real), std::move(imaginary)});
    }
    return table;
}

QPointF ScatterPlot::pixelOf(QPointF at) const
{
    return {xAxis->coordToPixel(at.x()), yAxis->coordToPixel(at.y())};
}

void ScatterPlot::paintPoints(QCPPainter& painter) const
{
    const QRect box = axisRect()->rect();
    const double radius = em() / (m_points.size() > 1000 ? 8.0 : 5.0);
    const QColor ordinary = withAlpha(theme().series(0), 0.8);
    // With very many experiments, one point to a spot draws the same picture in bounded time.
    const int spot = m_points.size() > 1000 ? 3 : 1;
    const int across = box.width() / spot + 1;
    std::vector<std::uint8_t> taken(static_cast<std::size_t>(across) * (box.height() / spot + 1));
    QList<QPointF> selected;
    for (const Point& point : m_points) {
        const QPointF pixel = pixelOf(point.at);
        if (!QRectF(box).contains(pixel))
            continue;
        if (point.row == document().view().row() && !printing())
            selected.append(pixel);
        const bool outlier = isOutlier(point.row);
        const QPointF offset = (pixel - box.topLeft()) / spot;
        const std::uint8_t kind = outlier ? 2 : 1;
        if (std::exchange(taken[static_cast<int>(offset.y()) * across + static_cast<int>(offset.x())],
                          kind) == kind)
            continue;
        const QColor colour = outlier ? theme().outlier : isExcluded(point.row) ? theme().greyed : ordinary;
        painter.setPen(point.hollow ? QPen(colour, 1) : QPen(Qt::NoPen));
        painter.setBrush(point.hollow ? QBrush() : QBrush(colour));
        const double reach = 2 * radius;
        if (outlier)
            painter.drawPolygon(
                QPolygonF({{-reach, 0}, {0, -reach}, {reach, 0}, {0, reach}}).translated(pixel));
        else
            painter.drawEllipse(pixel, radius, radius);
    }
    painter.setPen(QPen(theme().text, 1.2));
    painter.setBrush(Qt::NoBrush);
    for (const QPointF pixel : selected)
        painter.drawEllipse(pixel, 7.5, 7.5);
}

std::optional<std::size_t> ScatterPlot::rowNear(QPointF pixel) const
{
    std::optional<std::size_t> row;
    double nearest = 10;
    for (const Point& point : m_points) {
        if (const double distance = QLineF(pixelOf(point.at), pixel).length(); distance <= nearest) {
            nearest = distance;
            row = point.row;
        }
    }
    return row;
}

QStringList ScatterPlot::factsOf(std::size_t row) const
{
    const Fit& fit = *m_page.solution().fit;
    QString name = rowText(m_page.solution().batch(), row);
    if (isOutlier(row))
        name += ", an outlier";
    if (!fit.usesRow(m_page.page(), row))
        name += ", left out";
    QStringList facts{name, "measured: " + complexText(m_page.values().measured(m_page.output())[row]),
                      "fitted: " + complexText(m_page.values().fitted(m_page.output())[row])};
    if (const std::size_t cell = m_page.page() * fit.shape.rows + row;
        !fit.score.empty() && !std::isnan(fit.score[cell]))
        facts.append("score: " + numberText(fit.score[cell], 3));
    return facts;
}

QString ScatterPlot::describe(const QCPAxisRect& panel, QPointF at) const
{
    const std::optional<std::size_t> row = rowNear(pixelOf(at));
    return row ? factsOf(*row).join("   ") : Plot::describe(panel, at);
}

void ScatterPlot::pick(const QCPAxisRect& /*panel*/, QPointF at)
{
    document().view().selectRow(rowNear(pixelOf(at)));
}

bool ScatterPlot::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return Plot::event(event);
    const auto& help = static_cast<QHelpEvent&>(*event);
    const std::optional<std::size_t> row = hasData() && isCurrent() ? rowNear(help.pos()) : std::nullopt;
    QToolTip::showText(help.globalPos(), row ? plainToolTip(factsOf(*row).join('\n')) : QString(), this,
                       QRect(help.pos() - QPoint(4, 4), QSize(9, 9)));
    return true;
}

} // namespace pagefit
