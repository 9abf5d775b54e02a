#include "ui/shapes/shape_plot.h"

#include "compute/structure/orbits.h"
#include "ui/plots/map_image.h"
#include "ui/style/text.h"

#include <numbers>

namespace pagefit {
namespace {

constexpr int framePeriodMs = 25;
constexpr int swingPeriodMs = 1400;

ShapeStyle shapeStyleOf(const Theme& theme, double pen)
{
    ShapeStyle style{
        .background = theme.surface.rgb(), .ink = theme.text.rgb(), .pen = static_cast<float>(pen)};
    const QImage bar = MapColours(theme, {1, 2}, 0.93).bar();
    // Most of a shape moves a good deal, so the dark end is kept for the greatest amplitudes.
    for (int step = 0; step < bar.height(); ++step)
        style.heat.at(step) = bar.pixel(0, bar.height() - 1 - step * (step + 255) / 510);
    return style;
}

} // namespace

ShownShape shownMode(const Shapes& shapes, std::size_t mode, const QString& noun)
{
    const ModeShape& shape = shapes.modes.at(mode);
    return {QString("%1 %2 · %3 Hz · %4")
                .arg(noun, countText(mode + 1), numberText(shape.frequency), percentText(shape.damping)),
            shapes.points, shape};
}

std::vector<std::size_t> physicalModes(const Shapes& shapes)
{
    std::vector<std::size_t> modes;
    for (std::size_t mode = 0; mode < shapes.modes.size(); ++mode)
        if (shapes.modes[mode].physical)
            modes.push_back(mode);
    return modes;
}

Response movingResponse(const Outcome& outcome)
{
    // Only a model has tried the planes that were typed.
    return withPlanesAsNodes(outcome.response, outcome.model ? std::span(outcome.analysis.model.planes)
                                                             : std::span<const std::string>());
}

std::shared_ptr<const Mesh> meshOf(const Outcome& outcome)
{
    return std::make_shared<const Mesh>(outcome.input->structure.geometry.get(),
                                        pointsOf(movingResponse(outcome)));
}

ShapePlot::ShapePlot(Document& document) : Plot(document, "Shapes", "shapes")
{
    axisRect()->setVisible(false);
    setMinimumSize(20 * em(), 12 * em());
    // This layer has a buffer of its own, so a frame redraws nothing else.
    new Painted(this, "overlay", [this](QCPPainter& painter) { paintShapes(painter); });
    installEventFilter(this);
    m_frames.setInterval(framePeriodMs);
    m_frames.setTimerType(Qt::PreciseTimer);
    m_clock.start();
    connect(&m_frames, &QTimer::timeout, this, [this] {
        // The shapes are about to be replaced, and their frames would take a core from the fit.
        if (this->document().isFitting())
            return;
        m_pose.phase = 2 * std::numbers::pi_v<float> * static_cast<float>(m_clock.elapsed() % swingPeriodMs) /
                       swingPeriodMs;
        drawFrame();
    });
    connect(&document.view(), &ViewState::zoomReset, this, [this] { setCamera({}); });
}

void ShapePlot::setShapes(std::shared_ptr<const Mesh> mesh, std::vector<ShownShape> shapes,
                          const QString& whyEmpty)
{
    m_mesh = std::move(mesh);
    m_shapes = std::move(shapes);
    m_whyEmpty = whyEmpty;
    m_swings.clear();
    for (const ShownShape& shape : m_shapes)
        m_swings.push_back(swingsOn(*m_mesh, shape.points, shape.mode.values));
    // A shape's sign means nothing, so two that are alike should swing together.
    double likeness = 0;
    for (std::size_t node = 0; m_swings.size() == 2 && node < m_mesh->nodes.size(); ++node)
        likeness += std::inner_product(m_swings[0][node].begin(), m_swings[0][node].end(),
                                       m_swings[1][node].begin(), 0.0);
    if (likeness < 0)
        for (Swing& swing : m_swings[1])
            std::ranges::transform(swing, swing.begin(), std::negate());
    refresh();
}

void ShapePlot::setMoving(bool on)
{
    m_moving = on;
    m_pose.phase = 0;
    if (on && isVisible())
        m_frames.start();
    else
        m_frames.stop();
    drawFrame();
}

void ShapePlot::setReach(float reach)
{
    m_pose.reach = reach;
    drawFrame();
}

void ShapePlot::setNumbered(bool on)
{
    m_numbered = on;
    drawFrame();
}

void ShapePlot::setCamera(const Camera& camera)
{
    m_camera = camera;
    drawFrame();
}

void ShapePlot::drawFrame()
{
    if (isVisible() && isCurrent() && hasData())
        layer("overlay")->replot();
}

void ShapePlot::rebuild()
{
    const ShapeStyle style = shapeStyleOf(theme(), 1);
    setLegend({{"at rest", QColor(style.heat[16])},
               {"half", QColor(style.heat[128])},
               {"greatest amplitude", QColor(style.heat[255])}});
}

QRect ShapePlot::cellOf(std::size_t shape) const
{
    const QRect room = viewport().adjusted(em() / 2, 2 * em(), -em() / 2, 0);
    const auto count = static_cast<int>(m_shapes.size());
    const auto sizeWith = [&](int across) {
        return QSize(room.width() / across, room.height() / ((count + across - 1) / across));
    };
    // Most structures are wider than high.
    const auto worthOf = [](QSize size) { return std::min(2 * size.width(), 3 * size.height()); };
    int across = std::min(count, 2);
    for (int more = 3; more <= count; ++more)
        if (worthOf(sizeWith(more)) > worthOf(sizeWith(across)))
            across = more;
    const QSize size = sizeWith(across);
    return {room.topLeft() + QPoint(static_cast<int>(shape) % across * size.width(),
                                    static_cast<int>(shape) / across * size.height()),
            size};
}

QRect ShapePlot::pictureOf(std::size_t shape) const
{
    return cellOf(shape).adjusted(0, 3 * em() / 2, 0, 0);
}

void ShapePlot::paintShapes(QCPPainter& painter) const
{
    // 288 dots an inch on paper.
    const double density = printing() ? 3 : devicePixelRatioF();
    const ShapeStyle style = shapeStyleOf(theme(), density * (m_shapes.size() > 4 ? 0.7 : 1));
    const Pose pose{printing() ? 0 : m_pose.phase, m_pose.reach};
    painter.setFont(typeface());
    for (std::size_t shape = 0; shape < m_shapes.size(); ++shape) {
        const QRect box = pictureOf(shape);
        if (box.isEmpty())
            return;
        QImage image(box.size() * density, QImage::Format_RGB32);
        drawShape(*m_mesh, m_swings[shape], pose, {*m_mesh, m_camera, image.width(), image.height()}, style,
                  image.width(),
                  {reinterpret_cast<std::uint32_t*>(image.bits()),
                   static_cast<std::size_t>(image.sizeInBytes()) / 4});
        painter.drawImage(box, image);
        painter.setPen(theme().text);
        painter.drawText(
            cellOf(shape), Qt::AlignHCenter | Qt::AlignTop,
            QFontMetrics(typeface()).elidedText(m_shapes[shape].caption, Qt::ElideRight, box.width()));
        const Projection projection(*m_mesh, m_camera, box.width(), box.height());
        // More would be one blot. Zooming in shows the rest.
        constexpr int mostNumbers = 400;
        QList<std::pair<QPointF, int>> numbers;
        for (std::size_t node = 0; m_numbered && node < m_mesh->nodes.size() && numbers.size() <= mostNumbers;
             ++node) {
            const Vector3 at = projection(placeAt(m_mesh->places[node], m_swings[shape][node], pose));
            if (const QPointF pixel = box.topLeft() + QPointF(at[0] + 4, at[1] - 4);
                QRectF(box).contains(pixel))
                numbers.append({pixel, m_mesh->nodes[node]});
        }
        painter.setPen(theme().outlier);
        for (const auto& [pixel, number] : numbers.size() <= mostNumbers ? numbers : decltype(numbers)())
            painter.drawText(pixel, QString::number(number));
    }
    paintAxes(painter);
}

void ShapePlot::paintAxes(QCPPainter& painter) const
{
    const Projection projection(*m_mesh, m_camera, 1, 1);
    const QPointF origin(2.8 * em(), viewport().height() - 2.8 * em());
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(theme().mutedText);
    for (std::size_t axis = 0; axis < 3 && m_shapes.size() <= 2; ++axis) {
        Vector3 direction{};
        direction.at(axis) = 1;
        const Vector3 seen = projection.turned(direction);
        const QPointF way = em() * QPointF(seen[0], seen[1]);
        if (std::abs(seen[2]) > 0.97)
            continue;
        painter.drawLine(QLineF(origin, origin + 1.5 * way));
        painter.drawText(QRectF(origin + 2.1 * way - QPointF(em(), em()), QSizeF(2 * em(), 2 * em())),
                         Qt::AlignCenter, QString("XYZ"[axis]));
    }
}

QString ShapePlot::describeNodeAt(QPointF pixel) const
{
    for (std::size_t shape = 0; shape < m_shapes.size(); ++shape) {
        const QRect box = pictureOf(shape);
        if (!box.contains(pixel.toPoint()))
            continue;
        const Projection projection(*m_mesh, m_camera, box.width(), box.height());
        std::pair<double, int> nearest{INFINITY, 0};
        for (std::size_t node = 0; node < m_mesh->nodes.size(); ++node) {
            const Vector3 at = projection(placeAt(m_mesh->places[node], m_swings[shape][node], m_pose));
            nearest = std::min(nearest, {QLineF(pixel, box.topLeft() + QPointF(at[0], at[1])).length(),
                                         m_mesh->nodes[node]});
        }
        const ShownShape& shown = m_shapes[shape];
        QStringList parts;
        for (std::size_t point = 0; point < shown.points.size(); ++point)
            if (const Complex value = shown.mode.values[point]; shown.points[point].node == nearest.second)
                parts.append(toQString(pointName(shown.points[point])) + ": " +
                             numberText(std::abs(value), 3) + (shown.mode.massNormalised ? " /√kg" : "") +
                             " at " + numberText(qRadiansToDegrees(std::arg(value)), 3) + "°");
        if (nearest.first < 3 * em())
            return parts.isEmpty() ? QString("Node %1 was not measured").arg(nearest.second)
                                   : "Point " + parts.join("   ");
    }
    return hasData() ? "Drag to turn, Ctrl+drag to move, and turn the wheel to zoom" : "";
}

void ShapePlot::drag(const QMouseEvent& event)
{
    const QPointF way = event.position() - std::exchange(m_pointer, event.position());
    Camera camera = m_camera;
    if (event.buttons().testFlag(Qt::MiddleButton) || event.modifiers().testFlag(Qt::ControlModifier)) {
        camera.shift[0] += static_cast<float>(way.x() / std::max(pictureOf(0).width(), 1));
        camera.shift[1] += static_cast<float>(way.y() / std::max(pictureOf(0).height(), 1));
    } else {
        constexpr float radiansPerPixel = 0.008F;
        constexpr float quarter = std::numbers::pi_v<float> / 2;
        camera.yaw -= radiansPerPixel * static_cast<float>(way.x());
        camera.pitch =
            std::clamp(camera.pitch + radiansPerPixel * static_cast<float>(way.y()), -quarter, quarter);
    }
    setCamera(camera);
}

bool ShapePlot::eventFilter(QObject* /*watched*/, QEvent* event)
{
    switch (event->type()) {
    case QEvent::Show:
    case QEvent::Hide:
        if (m_moving && event->type() == QEvent::Show)
            m_frames.start();
        else
            m_frames.stop();
        return false;
    case QEvent::MouseButtonPress:
        m_pointer = static_cast<QMouseEvent*>(event)->position();
        return true;
    case QEvent::MouseMove:
        if (const auto& move = static_cast<const QMouseEvent&>(*event); move.buttons() == Qt::NoButton)
            Q_EMIT document().view().hovered(describeNodeAt(move.position()));
        else if (hasData())
            drag(move);
        return true;
    case QEvent::MouseButtonDblClick:
        setCamera({});
        return true;
    case QEvent::Wheel: {
        Camera camera = m_camera;
        const auto steps = static_cast<float>(static_cast<QWheelEvent*>(event)->angleDelta().y()) / 120;
        camera.zoom = std::clamp(camera.zoom * std::pow(1.2F, steps), 0.2F, 100.0F);
        for (float& shift : camera.shift)
            shift *= camera.zoom / m_camera.zoom;
        setCamera(camera);
        return true;
    }
    default:
        return false;
    }
}

std::vector<PlotColumn> ShapePlot::columns() const
{
    std::vector<PlotColumn> table;
    for (const ShownShape& shape : m_shapes) {
        std::array<PlotColumn, 4> four{{{"node", {}},
                                        {"direction", {}},
                                        {shape.caption + ", real", {}},
                                        {shape.caption + ", imaginary", {}}}};
        for (std::size_t point = 0; point < shape.points.size(); ++point) {
            four[0].values.push_back(shape.points[point].node);
            four[1].values.push_back(shape.points[point].direction);
            four[2].values.push_back(shape.mode.values[point].real());
            four[3].values.push_back(shape.mode.values[point].imag());
        }
        table.insert(table.end(), four.begin(), four.end());
    }
    return table;
}

} // namespace pagefit
