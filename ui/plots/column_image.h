#pragma once

#include <QImage>
#include <QPainter>

#include <algorithm>
#include <cmath>

namespace pagefit {

/// Gathers upright bars of one colour, and paints them in one go. A raster painter is slow over
/// thousands of thin, translucent rectangles.
class ColumnImage {
public:
    ColumnImage(const QRectF& box, double columnWidth, const QColor& colour)
        : m_step(columnWidth), m_origin(std::floor(box.left() / m_step), std::floor(box.top() / m_step)),
          m_size(QSize(qRound(box.width() / m_step), qRound(box.height() / m_step)).expandedTo({0, 0})),
          m_ink(qPremultiply(colour.rgba()))
    {
    }

    /// Fills the columns that hold `left` and `right`, and those between.
    void add(double left, double right, double top, double bottom)
    {
        const QRect bar = QRect(dotAt(left, top), dotAt(right, bottom)) & QRect({}, m_size);
        if (bar.isEmpty())
            return;
        if (m_image.isNull()) {
            m_image = QImage(m_size, QImage::Format_ARGB32_Premultiplied);
            m_image.fill(0);
        }
        auto* dots = reinterpret_cast<QRgb*>(m_image.bits());
        const std::ptrdiff_t width = m_size.width();
        for (int x = bar.left(), lastX = bar.right(); x <= lastX; ++x)
            for (std::ptrdiff_t y = bar.top(), lastY = bar.bottom(); y <= lastY; ++y)
                dots[y * width + x] = m_ink;
    }

    void paint(QPainter& painter) const
    {
        if (!m_image.isNull())
            painter.drawImage(QRectF(m_origin * m_step, QSizeF(m_size) * m_step), m_image);
    }

private:
    [[nodiscard]] QPoint dotAt(double x, double y) const
    {
        const auto index = [this](double pixel, double origin) {
            return static_cast<int>(std::clamp(std::floor(pixel / m_step) - origin, -1.0, 1e6));
        };
        return {index(x, m_origin.x()), index(y, m_origin.y())};
    }

    double m_step;
    QPointF m_origin; ///< in steps
    QSize m_size;
    QRgb m_ink;
    QImage m_image;
};

} // namespace pagefit
