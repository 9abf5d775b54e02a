// How the Time tab draws itself. The cost follows the pixels and the rows, not the samples.
#include "ui/plots/column_image.h"
#include "ui/plots/trace_line.h"
#include "ui/style/text.h"
#include "ui/time/time_plot.h"

namespace pagefit {

Extent TimePlot::Lane::scaled(Extent stored) const
{
    if (stored.empty())
        return {NAN, NAN};
    return {std::min(gain * stored.low, gain * stored.high), std::max(gain * stored.low, gain * stored.high)};
}

int TimePlot::stripHeight() const
{
    const bool overlapping = rows().size() > 1 && rows()[1].run == rows()[0].run &&
                             (rows()[0].endSeconds - rows()[1].startSeconds) * m_timeline.rate > 0.5;
    return rows().empty() ? 0 : (overlapping ? 2 : 1) * (em() + 4);
}

QRectF TimePlot::laneBox(std::size_t lane) const
{
    const QRectF lanes = axisRect()->rect().adjusted(0, stripHeight(), 0, 0);
    const double height = lanes.height() / static_cast<double>(m_lanes.size());
    return {lanes.left(), lanes.top() + height * static_cast<double>(lane), lanes.width(), height};
}

QRectF TimePlot::boxOf(const Stretch& stretch, const QRectF& within) const
{
    const auto [low, high] = m_timeline.placeOf(stretch);
    if (high < xAxis->range().lower || low > xAxis->range().upper)
        return {};
    const double left = std::max(xAxis->coordToPixel(low), within.left());
    const double right = std::min(xAxis->coordToPixel(high), within.right());
    return {left, within.top(), std::max(right - left, 1.0), within.height()};
}

QColor TimePlot::colourOf(std::size_t row) const
{
    if (document().analysis().options.excludedRows.contains(row))
        return theme().greyed;
    const auto& solution = document().solution();
    return solution && solution->blames(row) ? withAlpha(theme().outlier, 0.7)
                                             : withAlpha(theme().accent, 0.25);
}

void TimePlot::paintAll(QCPPainter& painter) const
{
    const QRectF panel = axisRect()->rect();
    const QRectF lanes = panel.adjusted(0, stripHeight(), 0, 0);
    painter.setClipRect(panel);
    painter.setFont(typeface());
    // Lines that crowd each other would only darken the plot.
    double free = -HUGE_VAL;
    const auto mark = [&](double place, const QPen& pen) {
        const double x = xAxis->coordToPixel(place);
        if (x < free || !xAxis->range().contains(place))
            return;
        free = x + 5;
        painter.setPen(pen);
        painter.drawLine(QLineF(x, lanes.top(), x, lanes.bottom()));
    };
    if (batch().provenance)
        for (const Stretch& found : batch().provenance->marks)
            mark(m_timeline.placeOf(found).low, QPen(withAlpha(theme().mutedText, 0.45), 1));
    free = -HUGE_VAL;
    for (std::size_t run = 1; run < m_timeline.runs; ++run)
        mark(m_timeline.startOf(run), QPen(theme().mutedText, 1));

    paintRows(painter);
    for (std::size_t lane = 0; lane < m_lanes.size(); ++lane)
        paintLane(painter, m_lanes[lane], laneBox(lane));
    paintUnused(painter);
}

void TimePlot::paintRows(QCPPainter& painter) const
{
    const QRectF panel = axisRect()->rect();
    const int step = em() + 4;
    std::array<double, 2> free{};
    painter.setPen(theme().text);
    for (std::size_t row = 0; row < rows().size(); ++row) {
        const std::size_t tier = stripHeight() > step ? row % 2 : 0;
        QRectF bar = boxOf(rows()[row], {panel.left(), panel.top() + step * static_cast<double>(tier),
                                         panel.width(), step - 2.0});
        if (bar.isEmpty())
            continue;
        const QColor colour = colourOf(row);
        // Where ordinary rows share pixels, one bar does for all.
        if (colour.rgb() == theme().accent.rgb())
            bar.setLeft(std::max(bar.left(), free.at(tier)));
        if (bar.width() < 1)
            continue;
        free.at(tier) = bar.right();
        painter.fillRect(bar.adjusted(0, 0, bar.width() > 4 ? -1 : 0, 0), colour);
        if (bar.width() > painter.fontMetrics().horizontalAdvance(QString::number(rows().size())) + 4)
            painter.drawText(bar, Qt::AlignCenter | Qt::TextDontClip, QString::number(row + 1));
    }
}

void TimePlot::paintLane(QCPPainter& painter, const Lane& lane, const QRectF& box) const
{
    const QRectF heading(box.left(), box.top() + 1, box.width(), 1.25 * em());
    const QRectF samples = box.adjusted(0, heading.height() + 3, 0, -3);
    paintSamples(painter, lane, samples);
    for (const Stretch& fault : lane.faults) {
        const QRectF marked = boxOf(fault, samples.adjusted(0, -2, 0, 2));
        painter.fillRect(marked, withAlpha(theme().bad, 0.12));
        for (const double y : {marked.top(), marked.bottom() - 2})
            painter.fillRect(QRectF(marked.left(), y, marked.width(), 2), theme().bad);
    }

    const Extent range = lane.scaled(lane.envelope->whole());
    const QString facts = lane.role + ", " + numberText(range.low, 3) + " to " + numberText(range.high, 3);
    const QFontMetricsF metrics(typeface());
    const QString name =
        metrics.elidedText(channelText(lane.channel), Qt::ElideMiddle, box.width() / 2) + "  ";
    painter.fillRect(
        QRectF(heading.topLeft(), QSizeF(metrics.horizontalAdvance(name + facts) + 4, heading.height())),
        theme().surface);
    painter.setPen(theme().text);
    painter.drawText(heading, Qt::AlignVCenter, name);
    painter.setPen(theme().mutedText);
    painter.drawText(heading.adjusted(metrics.horizontalAdvance(name), 0, 0, 0), Qt::AlignVCenter, facts);
}

void TimePlot::paintSamples(QCPPainter& painter, const Lane& lane, const QRectF& box) const
{
    const Extent range = lane.scaled(lane.envelope->whole());
    const auto heightOf = [&](double value) {
        return box.bottom() -
               box.height() * (range.low < range.high ? (value - range.low) / (range.high - range.low) : 0.5);
    };
    const std::span<const double> samples = lane.envelope->samples();
    const std::size_t first = std::max<std::size_t>(m_timeline.sampleAt(xAxis->range().lower), 1) - 1;
    const std::size_t end = std::min(m_timeline.sampleAt(xAxis->range().upper) + 2, samples.size());
    const double columnWidth = 1 / std::min(pixelDensity(painter), 2.0);
    const auto columns = static_cast<std::size_t>(std::max(box.width() / columnWidth, 1.0));
    if (end - first < columns) {
        QList<QLineF> lines;
        const auto pointOf = [&](std::size_t sample) {
            return QPointF(xAxis->coordToPixel(m_timeline.placeOf(sample)),
                           heightOf(lane.gain * samples[sample]));
        };
        for (std::size_t sample = first + 1; sample < end; ++sample)
            if (std::isfinite(samples[sample - 1] + samples[sample]) && sample % m_timeline.samples != 0)
                lines.append({pointOf(sample - 1), pointOf(sample)});
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(lane.colour, 1));
        painter.drawLines(lines);
        painter.setRenderHint(QPainter::Antialiasing, false);
        return;
    }
    ColumnImage bars(box.adjusted(0, 0, 0, 2), columnWidth, lane.colour);
    Extent before;
    double x = box.left() + columnWidth / 2;
    for (const Extent part : lane.envelope->parts(first, end, columns)) {
        // Each bar reaches to its neighbour, so that a steep line has no gaps.
        const Extent joined =
            before.empty() ? part : Extent{std::min(part.low, before.high), std::max(part.high, before.low)};
        if (const Extent shown = lane.scaled(joined); !part.empty())
            bars.add(x, x, heightOf(shown.high), heightOf(shown.low));
        before = part;
        x += columnWidth;
    }
    bars.paint(painter);
}

void TimePlot::paintUnused(QCPPainter& painter) const
{
    std::vector<Stretch> unused;
    for (const std::size_t row : document().analysis().options.excludedRows) {
        if (row >= rows().size())
            continue;
        const Stretch& next = rows()[row];
        if (!unused.empty() && unused.back().run == next.run && unused.back().endSeconds >= next.startSeconds)
            unused.back().endSeconds = next.endSeconds;
        else
            unused.push_back(next);
    }
    if (const std::optional<Band>& used = m_dataset->input.settings.recording->spectrum.time)
        for (std::size_t run = 0; run < m_timeline.runs; ++run)
            for (const Stretch& side :
                 {Stretch{run, m_timeline.start, used->low}, Stretch{run, used->high, m_timeline.startOf(1)}})
                if (side.startSeconds < side.endSeconds)
                    unused.push_back(side);
    for (std::size_t lane = 0; lane < m_lanes.size(); ++lane)
        for (const Stretch& stretch : unused)
            painter.fillRect(boxOf(stretch, laneBox(lane).adjusted(0, 1.25 * em() + 1, 0, 0)),
                             withAlpha(theme().greyed, 0.65));
}

void TimePlot::paintSelectedRow(QCPPainter& painter) const
{
    const std::optional<std::size_t> row = document().view().row();
    if (printing() || !row || *row >= rows().size())
        return;
    if (const QRectF box = boxOf(rows()[*row], axisRect()->rect()); !box.isEmpty()) {
        painter.setPen(theme().accent);
        painter.setBrush(withAlpha(theme().accent, 0.08));
        painter.drawRect(box);
    }
}

} // namespace pagefit
