#include "ui/plots/plot_gestures.h"

#include "ui/plots/painted.h"

#include <QApplication>

namespace pagefit {
namespace {

QCPAxis* across(const QCPAxisRect& panel)
{
    return panel.axis(QCPAxis::atBottom);
}

QCPAxis* upward(const QCPAxisRect& panel)
{
    return panel.axis(QCPAxis::atLeft);
}

QPointF coordinatesAt(const QCPAxisRect& panel, QPointF pixel)
{
    return {across(panel)->pixelToCoord(pixel.x()), upward(panel)->pixelToCoord(pixel.y())};
}

QCPRange rangeBetween(const QCPAxis* axis, double onePixel, double otherPixel)
{
    return {axis->pixelToCoord(onePixel), axis->pixelToCoord(otherPixel)};
}

/// The axis's range after its ends have moved as `movePixel` says.
template <class Move>
QCPRange movedRange(const QCPAxis* axis, Move movePixel)
{
    return rangeBetween(axis, movePixel(axis->coordToPixel(axis->range().lower)),
                        movePixel(axis->coordToPixel(axis->range().upper)));
}

} // namespace

PlotGestures::PlotGestures(Plot& plot) : QObject(&plot), m_plot(plot)
{
    plot.installEventFilter(this);
    new Painted(&plot, "overlay", [this](QCPPainter& painter) { paint(painter); });
}

bool PlotGestures::eventFilter(QObject* /*watched*/, QEvent* event)
{
    switch (event->type()) {
    case QEvent::MouseButtonPress:
        press(static_cast<QMouseEvent&>(*event));
        return true;
    case QEvent::MouseMove:
        move(static_cast<QMouseEvent&>(*event));
        return true;
    case QEvent::MouseButtonRelease:
        release(static_cast<QMouseEvent&>(*event));
        return true;
    case QEvent::MouseButtonDblClick:
        m_plot.resetZoom();
        return true;
    case QEvent::Wheel:
        wheel(static_cast<QWheelEvent&>(*event));
        return true;
    case QEvent::Leave:
        hover({});
        return false;
    default:
        return false;
    }
}

QCPAxisRect* PlotGestures::panelAt(QPointF pixel) const
{
    if (!m_plot.hasData())
        return nullptr;
    // What the gesture reads must belong to the present solution.
    if (m_plot.m_stale)
        m_plot.replot(QCustomPlot::rpQueuedRefresh);
    for (QCPAxisRect* panel : m_plot.axisRects())
        if (panel->outerRect().contains(pixel.toPoint()))
            return panel;
    return nullptr;
}

void PlotGestures::press(const QMouseEvent& event)
{
    m_drag.reset();
    QCPAxisRect* panel = panelAt(event.position());
    if (panel == nullptr || !panel->rect().contains(event.pos()) || event.button() == Qt::RightButton)
        return;
    DragTool tool = m_plot.document().view().tool();
    if (event.button() == Qt::MiddleButton || event.modifiers().testFlag(Qt::ControlModifier))
        tool = DragTool::Pan;
    else if (event.modifiers().testFlag(Qt::ShiftModifier))
        tool = DragTool::Band;
    if (tool == DragTool::Band && !m_plot.canPickRange(*panel))
        tool = DragTool::Zoom;
    m_drag = Drag{.panel = panel, .tool = tool, .start = event.position(), .latest = event.position()};
}

void PlotGestures::move(const QMouseEvent& event)
{
    if (m_drag && m_drag->panel) {
        const QPointF pixel = event.position();
        m_drag->moved |= (pixel - m_drag->start).manhattanLength() >= QApplication::startDragDistance();
        if (m_drag->moved && m_drag->tool == DragTool::Pan)
            pan(*m_drag->panel, pixel - m_drag->latest);
        if (m_drag->moved)
            m_drag->latest = pixel;
    }
    hover(event.position());
}

void PlotGestures::pan(const QCPAxisRect& panel, QPointF pixels)
{
    QCPAxis* keys = across(panel);
    m_plot.zoomAxis(keys, movedRange(keys, [&](double x) { return x - pixels.x(); }));
    // Along the pages a hand wobbles, which should not move values that are all in sight.
    QCPAxis* values = upward(panel);
    if (m_plot.canZoom(values) && (!m_plot.isPageAxis(keys) || m_plot.stateOf(values).zoomed))
        m_plot.zoomAxis(values, movedRange(values, [&](double y) { return y - pixels.y(); }));
}

QRectF PlotGestures::dragBox() const
{
    const QRectF panel = m_drag->panel->rect();
    QRectF box = QRectF(m_drag->start, m_drag->latest).normalized();
    // A flat drag means the pages alone, and an upright one the values alone.
    constexpr double slack = 14;
    if (m_drag->tool == DragTool::Band || !m_plot.canZoom(upward(*m_drag->panel)) ||
        (box.height() < slack && box.width() >= box.height()))
        box = {box.left(), panel.top(), box.width(), panel.height()};
    else if (box.width() < slack / 2)
        box = {panel.left(), box.top(), panel.width(), box.height()};
    return box & panel;
}

void PlotGestures::release(const QMouseEvent& event)
{
    if (!m_drag || !m_drag->panel)
        return;
    const QRectF box = dragBox();
    const Drag drag = *std::exchange(m_drag, std::nullopt);
    const QCPAxisRect& panel = *drag.panel;
    const QCPRange keys = rangeBetween(across(panel), box.left(), box.right());
    if (!drag.moved) {
        if (event.button() == Qt::LeftButton && panelAt(drag.start) == drag.panel && drag.panel)
            m_plot.pick(panel, coordinatesAt(panel, drag.start));
    } else if (drag.tool == DragTool::Band && !box.isEmpty()) {
        // Digits finer than a pixel would only clutter the settings.
        const double pixel = rangeBetween(across(panel), box.left(), box.left() + 1).size();
        const double perUnit = std::pow(10, -std::floor(std::log10(pixel)));
        m_plot.pickRange(
            {std::round(keys.lower * perUnit) / perUnit, std::round(keys.upper * perUnit) / perUnit});
    } else if (drag.tool == DragTool::Zoom && !box.isEmpty()) {
        if (box.height() < panel.height())
            m_plot.zoomAxis(upward(panel), rangeBetween(upward(panel), box.top(), box.bottom()));
        if (box.width() < panel.width())
            m_plot.zoomAxis(across(panel), keys);
    }
    m_plot.layer("overlay")->replot();
}

void PlotGestures::wheel(const QWheelEvent& event)
{
    const QPointF at = event.position();
    const QCPAxisRect* panel = panelAt(at);
    if (panel == nullptr)
        return;
    if (std::abs(event.angleDelta().x()) > std::abs(event.angleDelta().y())) {
        pan(*panel, {event.angleDelta().x() / 2.0, 0});
        return;
    }
    const double factor = std::pow(0.8, event.angleDelta().y() / 120.0);
    const bool valuesOnly = at.x() < panel->left() || event.modifiers().testFlag(Qt::ControlModifier);
    const bool keysOnly = at.y() > panel->bottom() || m_plot.isPageAxis(across(*panel));
    if (valuesOnly || !keysOnly)
        m_plot.zoomAxis(upward(*panel),
                        movedRange(upward(*panel), [&](double y) { return at.y() + (y - at.y()) * factor; }));
    if (!valuesOnly)
        m_plot.zoomAxis(across(*panel),
                        movedRange(across(*panel), [&](double x) { return at.x() + (x - at.x()) * factor; }));
}

void PlotGestures::hover(std::optional<QPointF> pixel)
{
    const QCPAxisRect* panel = pixel ? panelAt(*pixel) : nullptr;
    const bool inside = panel != nullptr && panel->rect().contains(pixel->toPoint());
    m_cursor = inside && m_plot.isPageAxis(across(*panel)) ? pixel : std::nullopt;
    Q_EMIT m_plot.document().view().hovered(inside ? m_plot.describe(*panel, coordinatesAt(*panel, *pixel))
                                                   : QString());
    if (m_plot.isVisible() && !m_plot.m_undrawn)
        m_plot.layer("overlay")->replot();
}

void PlotGestures::paint(QCPPainter& painter) const
{
    if (m_plot.printing())
        return;
    const Theme& theme = m_plot.theme();
    if (m_drag && m_drag->panel && m_drag->moved && m_drag->tool != DragTool::Pan) {
        const QColor colour = m_drag->tool == DragTool::Band ? theme.good : theme.accent;
        painter.setPen(colour);
        painter.setBrush(withAlpha(colour, 0.15));
        painter.drawRect(dragBox());
    } else if (m_cursor) {
        painter.setPen(withAlpha(theme.mutedText, 0.35));
        for (const QCPAxisRect* panel : m_plot.axisRects())
            if (m_plot.isPageAxis(across(*panel)) && panel->left() <= m_cursor->x() &&
                m_cursor->x() <= panel->right())
                painter.drawLine(QLineF(m_cursor->x(), panel->top(), m_cursor->x(), panel->bottom()));
    }
}

} // namespace pagefit
