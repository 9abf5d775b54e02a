#include "ui/import/response_preview.h"

#include "ui/style/theme.h"

#include <QPainter>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pagefit {
namespace {

/// The least and the greatest point of each few, so that a narrow peak stays.
QPolygonF thinnedCurve(const QPolygonF& points)
{
    constexpr qsizetype mostStretches = 1000;
    const qsizetype stretch = 1 + points.size() / mostStretches;
    QPolygonF kept;
    for (qsizetype first = 0; first < points.size(); first += stretch) {
        const auto [low, high] = std::ranges::minmax_element(
            points.begin() + first, points.begin() + std::min(first + stretch, points.size()), {},
            &QPointF::y);
        kept << *std::min(low, high) << *std::max(low, high);
    }
    return kept;
}

} // namespace

ResponsePreview::ResponsePreview(QWidget* parent) : QWidget(parent)
{
    setAccessibleName("Preview of the magnitude and the phase");
    setMinimumSize(22 * fontMetrics().height(), 12 * fontMetrics().height());
}

void ResponsePreview::setResponse(const Response* response)
{
    const std::vector<std::size_t> lines =
        response != nullptr ? response->usableLines() : std::vector<std::size_t>();
    const std::size_t entries =
        lines.empty() ? 0 : std::min(response->entries(), currentTheme().seriesColours.size());
    for (Panel& panel : m_panels)
        panel.curves.clear();
    for (std::size_t entry = 0; entry < entries; ++entry) {
        QPolygonF magnitudes;
        QPolygonF phases;
        for (const std::size_t line : lines)
            if (const Complex value = response->x[line * response->entries() + entry];
                std::isnormal(std::abs(value))) {
                magnitudes << QPointF(std::log(response->hertz[line]), 20 * std::log10(std::abs(value)));
                phases << QPointF(magnitudes.back().x(), std::arg(value) * 180 / std::numbers::pi);
            }
        m_panels[0].curves.push_back(thinnedCurve(magnitudes));
        m_panels[1].curves.push_back(thinnedCurve(phases));
    }
    m_lowest = entries > 0 ? QString::number(response->hertz[lines.front()]) + " Hz" : "";
    m_highest = entries > 0 ? QString::number(response->hertz[lines.back()]) + " Hz" : "";
    update();
}

void ResponsePreview::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    const double line = fontMetrics().height();
    QRectF box(4 * line, 1, width() - 4 * line - 1, (height() - 2 * line) / 2);
    for (const Panel& panel : m_panels) {
        paintPanel(painter, panel, box);
        box.translate(0, box.height() + line / 3);
    }
    painter.setPen(currentTheme().mutedText);
    painter.drawText(box, Qt::AlignLeft | Qt::AlignTop, m_lowest);
    painter.drawText(box, Qt::AlignRight | Qt::AlignTop, m_highest);
}

void ResponsePreview::paintPanel(QPainter& painter, const Panel& panel, const QRectF& box) const
{
    const Theme& theme = currentTheme();
    painter.fillRect(box, theme.surface);
    painter.setPen(theme.border);
    painter.drawRect(box);
    QRectF range;
    for (const QPolygonF& curve : panel.curves)
        range |= curve.boundingRect();
    if (!(range.width() > 0))
        return;
    range.setCoords(range.left(), std::floor(range.top()) - 1, range.right(), std::ceil(range.bottom()) + 1);
    painter.setPen(theme.mutedText);
    const QRectF margin(0, box.top(), box.left() - fontMetrics().height() / 3.0, box.height());
    painter.drawText(margin, Qt::AlignRight | Qt::AlignTop, QString::number(range.bottom()) + panel.unit);
    painter.drawText(margin, Qt::AlignRight | Qt::AlignBottom, QString::number(range.top()) + panel.unit);
    QTransform toBox;
    toBox.translate(box.left(), box.bottom())
        .scale(box.width() / range.width(), -box.height() / range.height())
        .translate(-range.left(), -range.top());
    for (std::size_t entry = 0; entry < panel.curves.size(); ++entry) {
        painter.setPen(theme.series(entry));
        painter.drawPolyline(toBox.map(panel.curves[entry]));
    }
}

} // namespace pagefit
