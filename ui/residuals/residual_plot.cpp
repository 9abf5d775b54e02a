#include "ui/residuals/residual_plot.h"

#include "ui/plots/painted.h"
#include "ui/style/text.h"

namespace pagefit {

ResidualPlot::ResidualPlot(Document& document) : StackedPlot(document, "Residual of each page", "residuals")
{
    yAxis->setLabel("‖B − AX‖ / ‖B‖ (%)");
    new Painted(this, "axes", [this](QCPPainter& painter) { paintMean(painter); });
}

void ResidualPlot::rebuild()
{
    // On screen the map below names the axis.
    arrangePanel(printing());
    setLogarithmic(yAxis, m_logarithmic);
    setHome(yAxis, homeExtent());

    const PageCover cover = document().view().cover();
    if (const ResidualStatistics& relres = reduced().statistics.over(cover); relres.pages > 0)
        addLegend({"mean " + percentText(relres.mean) + " ± " + percentText(relres.deviation), theme().text,
                   LegendEntry::Shape::Line});
    const std::vector<ResidualLine>& lines = reduced().residuals;
    for (std::size_t line = 0; line < lines.size(); ++line) {
        const QString name = toQString(lines[line].name());
        // Each line lets the ones under it show through.
        addTrace(axisRect(), lines[line].trace(), name + " (%)",
                 withAlpha(theme().series(line), line == 0 ? 1 : 0.8));
        addLegend({name, theme().series(line)});
    }
    if (cover == PageCover::Excited && document().solution()->fit->summary.counts.unexcited > 0)
        addLegend({unexcitedText(document().solution()->fit->options), theme().greyed});
}

Extent ResidualPlot::homeExtent() const
{
    const ResidualStatistics& relres = reduced().statistics.over(document().view().cover());
    // On a linear scale, noise over noise would flatten the pages that matter.
    const bool withUnexcited =
        m_logarithmic || document().view().cover() == PageCover::All || relres.pages == 0;
    Extent extent;
    for (const ResidualLine& line : reduced().residuals) {
        extent.include(line.trace()->finiteExtent(Trace::Part::Excited, m_logarithmic));
        if (withUnexcited)
            extent.include(line.trace()->finiteExtent(Trace::Part::Unexcited, m_logarithmic));
    }
    // A page that fits exactly, as DC may, should not stretch the scale over sixteen decades.
    const double lowest = 100 * relres.median / 1000;
    if (!m_logarithmic)
        extent.include(0);
    else if (lowest > extent.low)
        extent.low = lowest;
    return extent;
}

void ResidualPlot::extendMenu(QMenu& menu)
{
    QAction* action = menu.addAction("Logarithmic residual axis", this, [this](bool on) {
        m_logarithmic = on;
        forgetZoom(yAxis);
        refresh();
    });
    action->setCheckable(true);
    action->setChecked(m_logarithmic);
}

void ResidualPlot::paintMean(QCPPainter& painter) const
{
    const ResidualStatistics& relres = reduced().statistics.over(document().view().cover());
    for (const int deviations : {-1, 0, 1}) {
        const double level = 100 * (relres.mean + (deviations == 0 ? 0 : deviations * relres.deviation));
        if (!yAxis->range().contains(level))
            continue;
        const double y = yAxis->coordToPixel(level);
        painter.setPen(deviations == 0 ? QPen(theme().text, 1)
                                       : QPen(withAlpha(theme().text, 0.45), 1, Qt::DashLine));
        painter.drawLine(QLineF(axisRect()->left(), y, axisRect()->right(), y));
    }
}

void ResidualPlot::paintSide(QCPPainter& painter, const QRect& strip) const
{
    // The bins follow the axis, so the histogram is as fine as the zoom.
    const int bins = std::clamp(strip.height() / 4, 1, 80);
    const auto edge = [&](int bin) { return strip.top() + strip.height() * bin / bins; };
    std::vector<std::vector<std::size_t>> counts;
    std::size_t fullest = 1;
    for (const ResidualLine& line : reduced().residuals) {
        auto& ofLine = counts.emplace_back();
        for (int bin = 0; bin < bins; ++bin)
            ofLine.push_back(line.count(yAxis->pixelToCoord(edge(bin + 1)), yAxis->pixelToCoord(edge(bin)),
                                        document().view().cover()));
        fullest = std::max(fullest, std::ranges::max(ofLine));
    }
    for (std::size_t line = 0; line < counts.size(); ++line) {
        QPolygonF outline{QPointF(strip.left(), edge(0))};
        for (int bin = 0; bin < bins; ++bin) {
            const double share = static_cast<double>(counts[line][bin]) / static_cast<double>(fullest);
            const double right = strip.left() + (share > 0 ? std::max(2.0, share * (strip.width() - 2)) : 0);
            outline << QPointF(right, edge(bin)) << QPointF(right, edge(bin + 1));
        }
        painter.setPen(QPen(theme().series(line), 1));
        painter.setBrush(withAlpha(theme().series(line), 0.2));
        painter.drawPolygon(outline << QPointF(strip.left(), edge(bins)));
    }
    painter.setPen(QPen(theme().greyed, 0));
    painter.drawLine(strip.topLeft(), strip.bottomLeft());
    painter.drawLine(strip.bottomLeft(), strip.bottomRight());
    painter.setFont(typeface());
    painter.setPen(theme().mutedText);
    // The last tick label of the plot may reach under the strip.
    const QRect room(strip.left() + em(), strip.bottom() + em() / 2, strip.width() - em(), 2 * em());
    const QString pages = countText(fullest, "page");
    const bool fits = painter.fontMetrics().horizontalAdvance(pages) <= room.width();
    painter.drawText(room, Qt::AlignRight | Qt::AlignTop | Qt::TextDontClip,
                     fits ? pages : countText(fullest));
}

} // namespace pagefit
