#pragma once

#include "ui/plots/plot.h"

namespace pagefit {

/// The mouse in a plot: hover, click, wheel, and the three kinds of drag. The plot owns it.
class PlotGestures : public QObject {
public:
    explicit PlotGestures(Plot& plot);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Drag {
        QPointer<QCPAxisRect> panel;
        DragTool tool = DragTool::Zoom;
        QPointF start;
        QPointF latest;
        bool moved = false;
    };

    [[nodiscard]] QCPAxisRect* panelAt(QPointF pixel) const;
    [[nodiscard]] QRectF dragBox() const;
    void press(const QMouseEvent& event);
    void move(const QMouseEvent& event);
    void release(const QMouseEvent& event);
    void wheel(const QWheelEvent& event);
    void hover(std::optional<QPointF> pixel);
    void pan(const QCPAxisRect& panel, QPointF pixels);
    void paint(QCPPainter& painter) const;

    Plot& m_plot;
    std::optional<Drag> m_drag;
    std::optional<QPointF> m_cursor;
};

} // namespace pagefit
