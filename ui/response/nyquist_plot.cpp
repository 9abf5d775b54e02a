#include "ui/response/nyquist_plot.h"

#include "ui/plots/trace_line.h"
#include "ui/response/response_columns.h"

#include <numbers>

namespace pagefit {
namespace {

QPointF planePixel(const QCPAxisRect& panel, Complex point)
{
    return {panel.axis(QCPAxis::atBottom)->coordToPixel(point.real()),
            panel.axis(QCPAxis::atLeft)->coordToPixel(point.imag())};
}

std::shared_ptr<const PlaneCurve> circleOfRadius(double radius)
{
    std::vector<Complex> points;
    for (int degree = 0; degree <= 360; ++degree)
        points.push_back(std::polar(radius, degree * std::numbers::pi / 180));
    return std::make_shared<const PlaneCurve>(std::move(points));
}

class PlaneLine : public PanelArt {
public:
    PlaneLine(const QCPAxisRect* panel, std::shared_ptr<const PlaneCurve> curve, const QColor& colour)
        : PanelArt(panel), m_curve(std::move(curve)), m_colour(colour)
    {
    }

protected:
    void draw(QCPPainter* painter) override
    {
        const QCPAxisRect& panel = *keyAxis()->axisRect();
        const QCPRange across = keyAxis()->range();
        const QCPRange up = valueAxis()->range();
        const int side = std::max(panel.width(), 1);
        const std::vector<Complex> points =
            m_curve->outline({{across.lower, across.upper}, {up.lower, up.upper}},
                             std::min(across.size(), up.size()) / side / pixelDensity(*painter),
                             6 * static_cast<std::size_t>(side));
        QList<QLineF> lines;
        for (std::size_t i = 1; i < points.size(); ++i)
            if (const auto line = clippedLine(
                    {planePixel(panel, points[i - 1]), planePixel(panel, points[i])}, panel.rect()))
                lines.append(*line);
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(QPen(m_colour, 1));
        painter->drawLines(lines);
        painter->setBrush(m_colour);
        if (points.size() == 1)
            painter->drawEllipse(planePixel(panel, points[0]), 3, 3);
    }

private:
    std::shared_ptr<const PlaneCurve> m_curve;
    QColor m_colour;
};

} // namespace

NyquistPlot::NyquistPlot(Document& document, const ResponseSettings& settings)
    : EntryPlot(document, settings, "Nyquist plot", "nyquist")
{
    new Painted(this, "overlay", [this](QCPPainter& painter) { paintSelectedPage(painter); });
}

void NyquistPlot::rebuild()
{
    std::vector<PanelRow> rows;
    for (std::size_t down = 0; down < settings().outputs.count; ++down)
        rows.push_back({EntryPanel::Kind::Nyquist, settings().outputs.first + down});
    arrange(rows);
    m_paths.clear();
    for (EntryPanel* panel : panels())
        fillPanel(*panel);
    finishLegend(scene().quantity == Quantity::OpenLoop
                     ? QList<LegendEntry>{{"unit circle", theme().greyed, LegendEntry::Shape::Line},
                                          {"−1", theme().bad, LegendEntry::Shape::Dot}}
                     : QList<LegendEntry>());
}

void NyquistPlot::fillPanel(EntryPanel& panel)
{
    PlaneCurve::Box bounds{{0, 0}, {0, 0}};
    const auto addCurve = [&](const std::shared_ptr<const PlaneCurve>& curve, const QColor& colour) {
        bounds.real.include(curve->bounds().real);
        bounds.imaginary.include(curve->bounds().imaginary);
        new PlaneLine(&panel, curve, colour);
    };
    for (const double limit : limitLines(panel.column, panel.output))
        addCurve(circleOfRadius(std::abs(limit)), theme().bad);
    if (scene().quantity == Quantity::OpenLoop) {
        addCurve(circleOfRadius(1), theme().greyed);
        addCurve(std::make_shared<const PlaneCurve>(std::vector<Complex>{-1}), theme().bad);
    }
    const EntryViews views = viewsOf(scene(), panel.column, panel.output, {document().view().cover()});
    for (std::size_t index = 0; index < views.others.size(); ++index)
        addCurve(std::make_shared<const PlaneCurve>(views.others[index].curve()), overlayColour(index));
    const QString unit = scene().magnitudeUnit(panel.column, panel.output, false);
    m_paths.append({entryColumnName(scene(), panel.column, panel.output),
                    unit.isEmpty() ? QString() : " (" + unit + ')', views.own.curvePages(),
                    std::make_shared<const PlaneCurve>(views.own.curve())});
    addCurve(m_paths.back().curve, theme().series(panel.output));
    head(panel, views.own.entry(), false);

    const double reach =
        std::max(bounds.real.high - bounds.real.low, bounds.imaginary.high - bounds.imaginary.low) / 2;
    const auto around = [reach](Extent extent) {
        return Extent{std::midpoint(extent.low, extent.high) - reach,
                      std::midpoint(extent.low, extent.high) + reach};
    };
    setHome(panel.axis(QCPAxis::atBottom), around(bounds.real), 0.1);
    setHome(panel.axis(QCPAxis::atLeft), around(bounds.imaginary), 0.1);

    const QString suffix = settings().showsOneEntry() ? m_paths.back().unit : QString();
    const bool lowest = panel.output + 1 == settings().outputs.first + settings().outputs.count;
    panel.axis(QCPAxis::atBottom)->setLabel(lowest ? "real" + suffix : QString());
    panel.setValueLabels(panel.column == settings().inputs.first
                             ? QStringList{"imaginary" + suffix, "imaginary"}
                             : QStringList());
}

void NyquistPlot::paintSelectedPage(QCPPainter& painter) const
{
    const auto page = document().view().page();
    if (!page || printing() || !hasData())
        return;
    painter.setRenderHint(QPainter::Antialiasing);
    for (const EntryPanel* panel : panels()) {
        const Complex value = scene().data.value(*page, panel->column, panel->output);
        const QPointF centre = planePixel(*panel, value);
        if (!std::isfinite(centre.x() + centre.y()) || !QRectF(panel->rect()).contains(centre))
            continue;
        painter.setClipRect(panel->rect());
        painter.setPen(Qt::NoPen);
        const double radius = scene().data.radius(*page, panel->column, panel->output);
        if (const QPointF reach = planePixel(*panel, value + Complex(radius, -radius)) - centre;
            settings().bands && reach.manhattanLength() < 1e5) {
            painter.setBrush(withAlpha(theme().series(panel->output), 0.3));
            painter.drawEllipse(centre, reach.x(), reach.y());
        }
        painter.setBrush(theme().text);
        painter.drawEllipse(centre, 3, 3);
    }
}

std::optional<std::size_t> NyquistPlot::pageAt(const EntryPanel& panel, QPointF at) const
{
    const Path& path = m_paths[panels().indexOf(&panel)];
    return path.pages.empty() ? std::nullopt
                              : std::optional(path.pages[path.curve->nearest({at.x(), at.y()})]);
}

std::vector<PlotColumn> NyquistPlot::columns() const
{
    std::vector<PlotColumn> table = pageColumns();
    for (const Path& path : m_paths) {
        PlotColumn real{path.name + " real" + path.unit,
                        std::vector<double>(scene().data.axis->size(), std::nan(""))};
        PlotColumn imaginary{path.name + " imaginary" + path.unit, real.values};
        for (std::size_t point = 0; point < path.pages.size(); ++point) {
            real.values[path.pages[point]] = path.curve->points()[point].real();
            imaginary.values[path.pages[point]] = path.curve->points()[point].imag();
        }
        table.insert(table.end(), {std::move(real), std::move(imaginary)});
    }
    return table;
}

} // namespace pagefit
