#include "ui/plots/trace_line.h"

#include "ui/plots/column_image.h"

namespace pagefit {
namespace {

/// A multisine drives every second or third line, and its response is still one curve.
constexpr std::size_t widestJoinedGap = 8;

bool drawsVectors(const QCPPainter& painter)
{
    return painter.paintEngine()->type() != QPaintEngine::Raster;
}

} // namespace

std::optional<QLineF> clippedLine(const QLineF& line, const QRectF& box)
{
    double from = 0;
    double to = 1;
    const auto narrow = [&](double start, double change, double low, double high) {
        if (change == 0) {
            to = start < low || start > high ? -1 : to;
            return;
        }
        from = std::max(from, ((change > 0 ? low : high) - start) / change);
        to = std::min(to, ((change > 0 ? high : low) - start) / change);
    };
    narrow(line.x1(), line.dx(), box.left(), box.right());
    narrow(line.y1(), line.dy(), box.top(), box.bottom());
    return from < to ? std::optional(QLineF(line.pointAt(from), line.pointAt(to))) : std::nullopt;
}

QPainterPath pathAlong(std::span<const QLineF> lines)
{
    QPainterPath path;
    for (const QLineF& line : lines) {
        if (path.isEmpty() || path.currentPosition() != line.p1())
            path.moveTo(line.p1());
        path.lineTo(line.p2());
    }
    return path;
}

double pixelDensity(const QCPPainter& painter)
{
    return drawsVectors(painter) ? 2 : std::clamp(painter.deviceTransform().m11(), 1.0, 8.0);
}

TraceLine::TraceLine(const QCPAxisRect* panel, std::shared_ptr<const Trace> trace, const QColor& excited,
                     const QColor& unexcited)
    : PanelArt(panel), m_trace(std::move(trace)), m_excited(excited), m_unexcited(unexcited)
{
}

double TraceLine::heightOf(double value) const
{
    constexpr double farOff = 1e7;
    if (value <= 0 && valueAxis()->scaleType() == QCPAxis::stLogarithmic)
        return valueAxis()->axisRect()->bottom();
    return std::clamp(valueAxis()->coordToPixel(value), -farOff, farOff);
}

std::vector<TraceLine::Stroke> TraceLine::strokes(Trace::Part part, double columnWidth) const
{
    const PageAxis& axis = m_trace->axis();
    const QCPAxis& keys = *keyAxis();
    const bool logarithmic = keys.scaleType() == QCPAxis::stLogarithmic;
    const std::size_t drawable = logarithmic ? axis.firstFrom(std::numeric_limits<double>::min()) : 0;
    // The neighbours out of sight give the line its slope at the edges.
    std::size_t first =
        std::max(axis.firstFrom(keys.range().lower), drawable + widestJoinedGap) - widestJoinedGap;
    const std::size_t last = std::min(axis.firstFrom(keys.range().upper) + widestJoinedGap, axis.size());

    std::vector<Stroke> found;
    std::size_t joinBefore = 0;
    for (std::size_t end = 0; first < last; first = end) {
        const double x = keys.coordToPixel(axis.keys()[first]);
        const double column = std::floor(x / columnWidth) * columnWidth;
        end = std::clamp(axis.roundPositionFrom(keys.pixelToCoord(column + columnWidth),
                                                keys.pixelToCoord(column + 1.4 * columnWidth)),
                         first + 1, last);
        Extent extent = m_trace->extent(part, first, end);
        if (m_lower && !extent.empty())
            extent.low = std::min(extent.low, m_lower->extent(part, first, end).low);
        if (extent.empty()) {
            if (m_trace->partAt(first) == part)
                joinBefore = 0;
            continue;
        }
        found.push_back({.x = end - first == 1 ? x : column + columnWidth / 2,
                         .top = heightOf(extent.high),
                         .bottom = heightOf(extent.low),
                         .joined = first < joinBefore});
        joinBefore = end + widestJoinedGap;
    }
    return found;
}

void TraceLine::draw(QCPPainter* painter)
{
    // On a fine raster, a spike that is one dot wide would be too faint to see.
    const double density = pixelDensity(*painter);
    const double columnWidth = std::ceil(density / 2) / density;
    for (const auto& [part, colour] :
         {std::pair(Trace::Part::Unexcited, m_unexcited), std::pair(Trace::Part::Excited, m_excited)}) {
        if (m_trace->extent(part, 0, m_trace->axis().size()).empty())
            continue;
        if (m_lower)
            drawArea(*painter, strokes(part, columnWidth), colour, columnWidth);
        else
            drawLine(*painter, strokes(part, columnWidth), colour, columnWidth);
    }
}

void TraceLine::drawLine(QCPPainter& painter, const std::vector<Stroke>& line, const QColor& colour,
                         double columnWidth) const
{
    const QRectF box = clipRect();
    const bool vectors = drawsVectors(painter);
    const PageAxis& axis = m_trace->axis();
    const std::size_t pagesInSight =
        axis.firstFrom(keyAxis()->range().upper) - axis.firstFrom(keyAxis()->range().lower);
    const bool sparse = static_cast<double>(pagesInSight) < box.width() / 12;
    ColumnImage bars(box, columnWidth, colour);
    QList<QLineF> segments;
    QList<QPointF> dots;
    painter.setAntialiasing(false);
    double y = 0;
    for (std::size_t index = 0; index < line.size(); ++index) {
        const Stroke& stroke = line[index];
        const double gap = stroke.joined ? stroke.x - line[index - 1].x : 0;
        const bool topFirst = std::abs(y - stroke.top) < std::abs(y - stroke.bottom);
        const QPointF entry(stroke.x, topFirst ? stroke.top : stroke.bottom);
        const QPointF exit(stroke.x, topFirst ? stroke.bottom : stroke.top);
        const double reached =
            stroke.joined ? std::clamp(entry.y(), line[index - 1].top, line[index - 1].bottom) : entry.y();
        const double top = std::min(stroke.top, reached);
        const double bottom = std::max(stroke.bottom, reached);
        // Noise fills whole columns, which are far quicker to paint as rectangles than as smooth lines.
        if (!vectors && gap < 1.6 * columnWidth && bottom - top > 4) {
            bars.add(stroke.x - m_margin, stroke.x + m_margin, top, bottom);
        } else {
            for (const QLineF& segment :
                 {QLineF(stroke.joined ? QPointF(stroke.x - gap, y) : entry, entry), QLineF(entry, exit)})
                if (const auto visible = clippedLine(segment, box); visible && !segment.isNull())
                    segments.append(*visible);
        }
        const bool alone = !stroke.joined && (index + 1 == line.size() || !line[index + 1].joined);
        if ((alone || sparse) && box.contains(exit))
            dots.append(exit);
        y = exit.y();
    }
    bars.paint(painter);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(Qt::NoBrush);
    painter.setPen(
        QPen(colour, (vectors ? 0.8 : 1) * (1 + 2 * m_margin), Qt::SolidLine, Qt::SquareCap, Qt::BevelJoin));
    if (vectors)
        painter.drawPath(pathAlong(segments));
    else
        painter.drawLines(segments);
    painter.setPen(QPen(colour, sparse ? 4 : 2.5, Qt::SolidLine, Qt::RoundCap));
    painter.drawPoints(dots.data(), static_cast<int>(dots.size()));
    painter.setRenderHint(QPainter::Antialiasing, false);
}

void TraceLine::drawArea(QCPPainter& painter, const std::vector<Stroke>& area, const QColor& colour,
                         double columnWidth) const
{
    const QRectF box = clipRect();
    const auto corner = [&](double x, double y) {
        return QPointF(std::clamp(x, box.left(), box.right()), std::clamp(y, box.top(), box.bottom()));
    };
    painter.setAntialiasing(false);
    painter.setPen(Qt::NoPen);
    const QColor fill(colour.red(), colour.green(), colour.blue(), m_excited.alpha());
    if (!drawsVectors(painter) && static_cast<double>(area.size()) * columnWidth > 0.9 * box.width()) {
        ColumnImage bars(box, columnWidth, fill);
        for (std::size_t index = 0; index < area.size(); ++index)
            bars.add(area[index].joined ? std::min(area[index - 1].x + columnWidth, area[index].x)
                                        : area[index].x,
                     area[index].x, area[index].top, area[index].bottom);
        bars.paint(painter);
        return;
    }
    painter.setBrush(fill);
    // Filling one long ragged outline is slow, so pixels are filled a few columns at a time.
    const qsizetype mostCorners = drawsVectors(painter) ? std::numeric_limits<qsizetype>::max() : 32;
    QPolygonF outline;
    for (const Stroke& stroke : area) {
        if (!stroke.joined || outline.size() >= mostCorners) {
            painter.drawPolygon(outline);
            outline = stroke.joined ? QPolygonF({outline.front(), outline.back()}) : QPolygonF();
        }
        outline.prepend(corner(stroke.x, stroke.bottom));
        outline.append(corner(stroke.x, stroke.top));
    }
    painter.drawPolygon(outline);
}

} // namespace pagefit
