#include "ui/export/svg_device.h"

#include "ui/plots/trace_line.h"

#include <QBuffer>
#include <QPainterPath>
#include <QXmlStreamWriter>

namespace pagefit {
namespace {

constexpr int svgUnitsPerInch = 96;
constexpr double svgMillimetresPerUnit = 25.4 / svgUnitsPerInch;

QString svgNumber(double value)
{
    return QString::number(std::round(value * 100) / 100, 'g', 9);
}

QString svgPathData(const QPainterPath& path)
{
    QString data;
    for (int index = 0; index < path.elementCount(); ++index) {
        const QPainterPath::Element element = path.elementAt(index);
        data += element.isMoveTo() ? 'M' : element.isLineTo() ? 'L' : element.isCurveTo() ? 'C' : ' ';
        data += svgNumber(element.x) + ' ' + svgNumber(element.y);
    }
    return data;
}

/// QPainter turns the fills that this engine does not claim into images.
class SvgEngine : public QPaintEngine {
public:
    SvgEngine(QIODevice& target, QSize size, QString title)
        : QPaintEngine(PrimitiveTransform | PixmapTransform | PainterPaths | AlphaBlend | Antialiasing |
                       ConstantOpacity),
          m_xml(&target), m_size(size), m_title(std::move(title))
    {
    }

    [[nodiscard]] Type type() const override { return SVG; }
    void updateState(const QPaintEngineState& /*changed*/) override {}

    bool begin(QPaintDevice* /*device*/) override
    {
        m_xml.writeStartDocument();
        m_xml.writeStartElement("svg");
        m_xml.writeAttribute("xmlns", "http://www.w3.org/2000/svg");
        m_xml.writeAttribute("xmlns:xlink", "http://www.w3.org/1999/xlink");
        m_xml.writeAttribute("width", svgNumber(m_size.width() * svgMillimetresPerUnit) + "mm");
        m_xml.writeAttribute("height", svgNumber(m_size.height() * svgMillimetresPerUnit) + "mm");
        m_xml.writeAttribute("viewBox", QString("0 0 %1 %2").arg(m_size.width()).arg(m_size.height()));
        m_xml.writeTextElement("title", m_title);
        m_xml.writeStartElement("g");
        return true;
    }

    bool end() override
    {
        m_xml.writeEndDocument();
        return !m_xml.hasError();
    }

    void drawPath(const QPainterPath& path) override { writePath(path, state->brush()); }

    using QPaintEngine::drawLines;
    void drawLines(const QLineF* lines, int count) override
    {
        writePath(pathAlong(std::span(lines, count)), Qt::NoBrush);
    }

    using QPaintEngine::drawPolygon;
    void drawPolygon(const QPointF* points, int count, PolygonDrawMode mode) override
    {
        QPainterPath path;
        path.addPolygon(QList<QPointF>(points, points + count));
        path.setFillRule(mode == OddEvenMode ? Qt::OddEvenFill : Qt::WindingFill);
        if (mode != PolylineMode)
            path.closeSubpath();
        writePath(path, mode == PolylineMode ? QBrush() : state->brush());
    }

    void drawPixmap(const QRectF& target, const QPixmap& pixmap, const QRectF& source) override
    {
        QBuffer png;
        pixmap.copy(source.toAlignedRect()).save(&png, "PNG");
        startShape("image");
        writeBox(target);
        m_xml.writeAttribute("preserveAspectRatio", "none");
        // Smoothing would blur a single hot cell of a map away.
        m_xml.writeAttribute("image-rendering", "optimizeSpeed");
        m_xml.writeAttribute("style", "image-rendering:pixelated");
        m_xml.writeAttribute("xlink:href", "data:image/png;base64," + png.data().toBase64());
        m_xml.writeEndElement();
    }

    void drawTextItem(const QPointF& baseline, const QTextItem& item) override
    {
        const QFont font = item.font();
        startShape("text");
        m_xml.writeAttribute("x", svgNumber(baseline.x()));
        m_xml.writeAttribute("y", svgNumber(baseline.y()));
        m_xml.writeAttribute("font-family", QFontInfo(font).family() + ", sans-serif");
        m_xml.writeAttribute("font-size", QString::number(QFontInfo(font).pixelSize()));
        m_xml.writeAttribute("font-weight", QString::number(font.weight()));
        m_xml.writeAttribute("xml:space", "preserve");
        writeColour("fill", state->pen().color());
        m_xml.writeCharacters(item.text());
        m_xml.writeEndElement();
    }

private:
    void writeBox(const QRectF& box)
    {
        m_xml.writeAttribute("x", svgNumber(box.x()));
        m_xml.writeAttribute("y", svgNumber(box.y()));
        m_xml.writeAttribute("width", svgNumber(box.width()));
        m_xml.writeAttribute("height", svgNumber(box.height()));
    }

    void writeColour(const QString& use, const QColor& colour)
    {
        m_xml.writeAttribute(use, colour.name());
        if (colour.alpha() < 255)
            m_xml.writeAttribute(use + "-opacity", svgNumber(colour.alphaF()));
    }

    /// Shapes with the same clip share a group.
    void followClip()
    {
        const QPainter& source = *painter();
        const QRectF clip =
            source.hasClipping() ? source.combinedTransform().mapRect(source.clipBoundingRect()) : QRectF();
        if (clip == std::exchange(m_clip, clip))
            return;
        m_xml.writeEndElement();
        m_xml.writeStartElement("g");
        if (!source.hasClipping())
            return;
        const QString id = "clip" + QString::number(++m_clips);
        m_xml.writeAttribute("clip-path", "url(#" + id + ')');
        // A viewer that cannot clip would paint the rectangle black, if it stood anywhere else.
        m_xml.writeStartElement("defs");
        m_xml.writeStartElement("clipPath");
        m_xml.writeAttribute("id", id);
        m_xml.writeEmptyElement("rect");
        writeBox(clip);
        m_xml.writeEndElement();
        m_xml.writeEndElement();
    }

    void startShape(const QString& name)
    {
        followClip();
        m_xml.writeCharacters("\n");
        m_xml.writeStartElement(name);
        if (const QTransform to = state->transform(); !to.isIdentity())
            m_xml.writeAttribute("transform",
                                 QString::asprintf("matrix(%g %g %g %g %g %g)", to.m11(), to.m12(), to.m21(),
                                                   to.m22(), to.dx(), to.dy()));
        if (state->opacity() < 1)
            m_xml.writeAttribute("opacity", svgNumber(state->opacity()));
    }

    void writeStroke(const QPen& pen)
    {
        const double width = pen.widthF() > 0 ? pen.widthF() : 1;
        writeColour("stroke", pen.color());
        m_xml.writeAttribute("stroke-width", svgNumber(width));
        m_xml.writeAttribute("stroke-linejoin", pen.joinStyle() == Qt::MiterJoin ? "miter" : "round");
        if (pen.capStyle() != Qt::FlatCap)
            m_xml.writeAttribute("stroke-linecap", pen.capStyle() == Qt::RoundCap ? "round" : "square");
        QStringList dashes;
        for (const double length : pen.dashPattern())
            dashes.append(svgNumber(length * width));
        if (!dashes.isEmpty())
            m_xml.writeAttribute("stroke-dasharray", dashes.join(' '));
    }

    void writePath(const QPainterPath& path, const QBrush& fill)
    {
        startShape("path");
        if (fill.style() == Qt::NoBrush) {
            m_xml.writeAttribute("fill", "none");
        } else {
            writeColour("fill", fill.color());
            m_xml.writeAttribute("fill-rule", path.fillRule() == Qt::OddEvenFill ? "evenodd" : "nonzero");
        }
        if (state->pen().style() != Qt::NoPen)
            writeStroke(state->pen());
        m_xml.writeAttribute("d", svgPathData(path));
        m_xml.writeEndElement();
    }

    QXmlStreamWriter m_xml;
    QSize m_size;
    QString m_title;
    QRectF m_clip;
    int m_clips = 0;
};

} // namespace

SvgDevice::SvgDevice(QIODevice& target, QSize size, const QString& title)
    : m_engine(std::make_unique<SvgEngine>(target, size, title))
{
    setSize(size);
    setResolution(svgUnitsPerInch);
}

} // namespace pagefit
