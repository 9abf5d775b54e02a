#pragma once

#include "ui/plots/plot.h"
#include "ui/reduce/shape_picture.h"

#include <QElapsedTimer>
#include <QTimer>

namespace pagefit {

/// One shape to draw.
struct ShownShape {
    QString caption;
    std::vector<Point> points;
    ModeShape mode;
};

/// "Mode 3 · 125.7 Hz · 1.9%"
[[nodiscard]] ShownShape shownMode(const Shapes& shapes, std::size_t mode, const QString& noun = "Mode");
/// The indices of those that are physical.
[[nodiscard]] std::vector<std::size_t> physicalModes(const Shapes& shapes);
/// With the points that its shapes have.
[[nodiscard]] Response movingResponse(const Outcome& outcome);

[[nodiscard]] std::shared_ptr<const Mesh> meshOf(const Outcome& outcome);

/// Shapes side by side on one mesh, which swing together. A drag turns them, and the wheel zooms.
class ShapePlot : public Plot {
    Q_OBJECT
public:
    explicit ShapePlot(Document& document);

    /// With none, the plot says `whyEmpty`.
    void setShapes(std::shared_ptr<const Mesh> mesh, std::vector<ShownShape> shapes,
                   const QString& whyEmpty = {});
    [[nodiscard]] const std::vector<ShownShape>& shapes() const { return m_shapes; }
    /// At rest, they stand at their greatest deflection.
    void setMoving(bool on);
    void setReach(float reach);
    void setNumbered(bool on);
    [[nodiscard]] const Camera& camera() const { return m_camera; }
    void setCamera(const Camera& camera);

    [[nodiscard]] bool hasData() const override { return !m_shapes.empty(); }

protected:
    void rebuild() override;
    [[nodiscard]] std::vector<PlotColumn> columns() const override;
    [[nodiscard]] QString emptyText() const override { return m_whyEmpty; }
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    /// With its caption.
    [[nodiscard]] QRect cellOf(std::size_t shape) const;
    [[nodiscard]] QRect pictureOf(std::size_t shape) const;
    void drawFrame();
    void paintShapes(QCPPainter& painter) const;
    void paintAxes(QCPPainter& painter) const;
    void drag(const QMouseEvent& event);
    [[nodiscard]] QString describeNodeAt(QPointF pixel) const;

    std::shared_ptr<const Mesh> m_mesh;
    std::vector<ShownShape> m_shapes;
    std::vector<std::vector<Swing>> m_swings;
    QString m_whyEmpty;
    Camera m_camera;
    Pose m_pose;
    bool m_moving = false;
    bool m_numbered = false;
    QPointF m_pointer;
    QTimer m_frames;
    QElapsedTimer m_clock;
};

} // namespace pagefit
