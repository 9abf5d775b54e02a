#pragma once

#include "ui/plots/painted.h"

namespace pagefit {

/// Marks a stretch of a panel's bottom axis, or one place on it, from top to bottom.
class KeyMark : public PanelArt {
public:
    /// A wash, which is never too narrow to see.
    KeyMark(const QCPAxisRect* panel, double from, double to, const QColor& colour)
        : PanelArt(panel), m_from(from), m_to(to), m_colour(colour)
    {
    }
    /// A dashed line.
    KeyMark(const QCPAxisRect* panel, double key, const QColor& colour)
        : PanelArt(panel), m_from(key), m_colour(colour)
    {
    }

protected:
    void draw(QCPPainter* painter) override
    {
        const QCPRange range = keyAxis()->range();
        if (m_from > range.upper || m_to.value_or(m_from) < range.lower)
            return;
        const QRectF box = clipRect();
        const double left = keyAxis()->coordToPixel(std::max(m_from, range.lower));
        painter->setAntialiasing(false);
        painter->setPen(QPen(m_colour, 1, Qt::DashLine));
        if (m_to)
            painter->fillRect(
                QRectF(QPointF(left - 1, box.top()),
                       QPointF(keyAxis()->coordToPixel(std::min(*m_to, range.upper)) + 1, box.bottom())),
                m_colour);
        else
            painter->drawLine(QLineF(left, box.top(), left, box.bottom()));
    }

private:
    double m_from;
    std::optional<double> m_to;
    QColor m_colour;
};

} // namespace pagefit
