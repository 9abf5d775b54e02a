#include "ui/series/series_plot.h"

#include "ui/document/series_session.h"
#include "ui/plots/painted.h"
#include "ui/style/text.h"

namespace pagefit {

void SeriesPlot::Curve::add(double key, double value, double standardError)
{
    x.append(key);
    y.append(value);
    halves.append(std::isfinite(standardError) ? 1.96 * standardError : 0);
}

Extent SeriesPlot::Curve::extent() const
{
    Extent range;
    for (qsizetype index = 0; index < y.size(); ++index) {
        // One that is hardly known must not flatten the rest.
        const double half = std::min(halves.value(index), std::abs(y[index]) / 2);
        range.include({y[index] - half, y[index] + half});
    }
    return range;
}

SeriesPlot::SeriesPlot(Document& document, QString title, const QString& fileStem)
    : Plot(document, std::move(title), fileStem)
{
    new Painted(this, "axes", [this](QCPPainter& painter) { paintNumbers(painter); });
}

void SeriesPlot::setSeries(std::shared_ptr<const Series> series)
{
    m_series = std::move(series);
    refresh();
}

void SeriesPlot::arrange(const QStringList& labels)
{
    setTitle(paperTitle());
    m_curves.clear();
    m_numbers.clear();
    m_alongMembers = false;
    if (labels.size() != m_panels.size()) {
        m_panels.clear();
        plotLayout()->clear();
        plotLayout()->setRowSpacing(0);
        auto* aligned = new QCPMarginGroup(this);
        while (m_panels.size() < labels.size()) {
            auto* panel = new QCPAxisRect(this);
            panel->setMarginGroup(QCP::msLeft, aligned);
            for (QCPAxis* axis : panel->axes()) {
                axis->setLayer("axes");
                axis->grid()->setLayer("grid");
            }
            plotLayout()->addElement(static_cast<int>(m_panels.size()), 0, panel);
            m_panels.append(panel);
        }
        for (const QCPAxisRect* from : m_panels)
            for (const QCPAxisRect* to : m_panels)
                connect(from->axis(QCPAxis::atBottom), qOverload<const QCPRange&>(&QCPAxis::rangeChanged),
                        to->axis(QCPAxis::atBottom), qOverload<const QCPRange&>(&QCPAxis::setRange));
    }
    for (int panel = 0; panel < labels.size(); ++panel) {
        valueAxis(panel)->setLabel(labels[panel]);
        valueAxis(panel)->ticker()->setTickCount(labels.size() > 1 ? 4 : 7);
    }
}

void SeriesPlot::shareKeys(const QString& label, Extent range, double margin, bool logarithmic)
{
    for (int panel = 0; panel < m_panels.size(); ++panel)
        setLogarithmic(keyAxis(panel), logarithmic);
    for (int panel = 0; panel < m_panels.size(); ++panel) {
        const bool lowest = panel + 1 == m_panels.size();
        keyAxis(panel)->setTickLabels(lowest);
        keyAxis(panel)->setLabel(lowest ? label : QString());
        setHome(keyAxis(panel), range, margin);
    }
}

Extent SeriesPlot::showOrderOn(QCPAxis* axis) const
{
    Extent range;
    for (const Member& member : series().members)
        range.include(member.value.value_or(NAN));
    // In a waterfall, only the members' own heights mean anything.
    if (series().by != "name" && series().by != "date" && axis->orientation() == Qt::Horizontal) {
        axis->setTicker(QSharedPointer<QCPAxisTicker>::create());
        return range;
    }
    // Few enough that their texts stay apart.
    const double gap = (range.high - range.low) / (axis->orientation() == Qt::Horizontal ? 5.5 : 16);
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    double last = -HUGE_VAL;
    for (const Member& member : series().members)
        if (member.value && *member.value >= last + gap) {
            last = *member.value;
            ticker->addTick(last,
                            QFontMetrics(typeface()).elidedText(labelOf(member), Qt::ElideMiddle, 9 * em()));
        }
    axis->setTicker(ticker);
    return range;
}

void SeriesPlot::shareMembers()
{
    Extent range;
    for (int panel = 0; panel < m_panels.size(); ++panel)
        range = showOrderOn(keyAxis(panel));
    shareKeys(toQString(orderTitle(series())), range, series().bySpeed() ? 0.05 : 0.1);
    m_alongMembers = true;
}

QCPGraph* SeriesPlot::addCurve(int panel, Curve curve, const QColor& colour, Qt::PenStyle style)
{
    QCPGraph* graph = addGraph(keyAxis(panel), valueAxis(panel));
    graph->setData(curve.x, curve.y, true);
    graph->setPen(QPen(colour, 1, style));
    if (!curve.halves.isEmpty()) {
        graph->setScatterStyle({QCPScatterStyle::ssDisc, colour, (curve.x.size() > 40 ? 0.2 : 0.42) * em()});
        auto* bars = new QCPErrorBars(keyAxis(panel), valueAxis(panel));
        bars->setDataPlottable(graph);
        bars->setData(curve.halves);
        bars->setPen(QPen(withAlpha(colour, 0.7), 1));
        bars->setSymbolGap(0);
        bars->setWhiskerWidth(curve.x.size() > 40 ? 0 : em() / 2.0);
    }
    if (!curve.name.isEmpty())
        m_curves.emplace_back(panel, std::move(curve));
    return graph;
}

void SeriesPlot::addLabel(int panel, QPointF at, const QString& text, const QColor& colour,
                          Qt::Alignment from)
{
    auto* label = new QCPItemText(this);
    label->setClipAxisRect(m_panels[panel]);
    label->position->setAxes(keyAxis(panel), valueAxis(panel));
    label->position->setCoords(at);
    label->setPositionAlignment(from);
    label->setPadding({em() / 2, em() / 4, em() / 2, em() / 4});
    label->setText(text);
    label->setFont(typeface());
    label->setColor(colour);
}

void SeriesPlot::addNumber(int panel, const Curve& curve, std::size_t track, const QColor& colour)
{
    const auto last =
        std::find_if(curve.y.rbegin(), curve.y.rend(), [](double value) { return std::isfinite(value); });
    if (last == curve.y.rend())
        return;
    const auto below =
        std::ranges::find_if(m_numbers, [&](const TrackNumber& number) { return number.at.y() < *last; });
    m_numbers.insert(below,
                     {panel, {curve.x[curve.y.rend() - last - 1], *last}, countText(track + 1), colour});
}

void SeriesPlot::paintNumbers(QCPPainter& painter) const
{
    if (!hasData())
        return;
    painter.setFont(typeface());
    std::vector<QRectF> taken;
    for (const auto& [panel, at, text, colour] : m_numbers) {
        QRectF box(keyAxis(panel)->coordToPixel(at.x()) + em() / 2.0,
                   valueAxis(panel)->coordToPixel(at.y()) - em() / 2.0,
                   QFontMetricsF(typeface()).horizontalAdvance(text), em());
        for (const QRectF& above : taken)
            if (above.intersects(box))
                box.moveTop(above.bottom());
        if (!QRectF(m_panels[panel]->rect()).contains(box.left(), box.center().y()))
            continue;
        taken.push_back(box);
        painter.setPen(colour);
        painter.drawText(box, Qt::AlignVCenter | Qt::TextDontClip, text);
    }
}

void SeriesPlot::addPeakLimit(int panel, Extent& range)
{
    const std::optional<double> limit = series().analysis.loop.peakLimit;
    if (!limit)
        return;
    auto* line = new QCPItemLine(this);
    line->setClipAxisRect(m_panels[panel]);
    line->setPen(QPen(theme().bad, 1, Qt::DashLine));
    for (QCPItemPosition* end : {line->start, line->end}) {
        end->setAxisRect(m_panels[panel]);
        end->setAxes(keyAxis(panel), valueAxis(panel));
        end->setTypeX(QCPItemPosition::ptAxisRectRatio);
        end->setCoords(end == line->start ? 0 : 1, *limit);
    }
    addLegend({"your limit", theme().bad, LegendEntry::Shape::Line});
    range.include(*limit);
}

SeriesPlot::Curve SeriesPlot::magnitudesOf(const Response& response, std::size_t input, std::size_t output,
                                           const QString& name)
{
    Curve curve{name};
    for (const std::size_t line : response.usableLines()) {
        curve.x.append(response.hertz[line]);
        curve.y.append(std::abs(response.x[response.entry(line, input, output)]));
    }
    return curve;
}

QColor SeriesPlot::memberColour(std::size_t index) const
{
    const std::size_t count = series().members.size();
    if (count <= theme().seriesColours.size())
        return theme().series(index);
    // From blue to orange.
    return QColor::fromHsvF(
        std::fmod(0.58F + 0.5F * static_cast<float>(index) / static_cast<float>(count), 1.0F), 0.7F,
        theme().dark ? 0.95F : 0.75F);
}

QString SeriesPlot::labelOf(const Member& member) const
{
    return toQString(memberLabel(series(), member));
}

std::vector<PlotColumn> SeriesPlot::columns() const
{
    std::vector<PlotColumn> table;
    const QVector<double>* keys = nullptr;
    for (const auto& [panel, curve] : m_curves) {
        if (keys == nullptr || *keys != curve.x)
            table.push_back(
                {m_panels.back()->axis(QCPAxis::atBottom)->label(), {curve.x.begin(), curve.x.end()}});
        keys = &curve.x;
        table.push_back({curve.name, {curve.y.begin(), curve.y.end()}});
        if (!curve.halves.isEmpty())
            table.push_back({curve.name + " ± (95%)", {curve.halves.begin(), curve.halves.end()}});
    }
    return table;
}

QString SeriesPlot::describe(const QCPAxisRect& panel, QPointF at) const
{
    const auto pixelOf = [&](double x, double y) {
        return QPointF(panel.axis(QCPAxis::atBottom)->coordToPixel(x),
                       panel.axis(QCPAxis::atLeft)->coordToPixel(y));
    };
    QString text;
    double nearest = 4 * em();
    for (const auto& [place, curve] : m_curves) {
        const qsizetype after = std::ranges::lower_bound(curve.x, at.x()) - curve.x.begin();
        for (qsizetype index = std::max<qsizetype>(after - 1, 0);
             m_panels[place] == &panel && index <= after && index < curve.x.size(); ++index)
            if (const double distance =
                    QLineF(pixelOf(curve.x[index], curve.y[index]), pixelOf(at.x(), at.y())).length();
                distance < nearest) {
                nearest = distance;
                text = curve.name + ": " + numberText(curve.y[index], 5) +
                       (m_alongMembers ? " ± " + numberText(curve.halves.value(index), 2) + " (95%), in " +
                                             labelOf(series().members[index])
                                       : " at " + numberText(curve.x[index]) + " Hz");
            }
    }
    return text;
}

void SeriesPlot::pick(const QCPAxisRect& /*panel*/, QPointF at)
{
    if (m_alongMembers)
        document().series().show(std::ranges::min_element(series().members, {}, [&](const Member& member) {
                                     return std::abs(member.value.value_or(HUGE_VAL) - at.x());
                                 })->place);
}

const Outcome& firstOutcomeOf(const Series& series)
{
    for (const Member& member : series.members)
        if (member.outcome)
            return *member.outcome;
    throw std::logic_error("No member of the series has an outcome.");
}

} // namespace pagefit
