// What every plot paints around and over its data.
#include "ui/plots/plot.h"
#include "ui/style/text.h"

namespace pagefit {
namespace {

void paintSwatch(QCPPainter& painter, const LegendEntry& entry, const QRectF& box)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing, entry.shape != LegendEntry::Shape::Square);
    painter.setPen(QPen(entry.colour, 1.2));
    painter.setBrush(entry.shape == LegendEntry::Shape::Ring ? QBrush() : QBrush(entry.colour));
    if (entry.shape == LegendEntry::Shape::Square)
        painter.fillRect(box, entry.colour);
    else if (entry.shape == LegendEntry::Shape::Line)
        painter.drawLine(QLineF(box.left(), box.center().y(), box.right(), box.center().y()));
    else
        painter.drawEllipse(box.adjusted(1, 1, -1, -1));
    painter.restore();
}

} // namespace

void Plot::paintHeading(QCPPainter& painter) const
{
    QRect row(em(), em() / 3, viewport().width() - 2 * em(), 2 * em() - em() / 3);
    QFont bold = m_typeface;
    bold.setBold(true);
    const QString title =
        QFontMetrics(bold).elidedText(m_printing ? m_printTitle : m_title, Qt::ElideRight, row.width());
    painter.setFont(bold);
    painter.setPen(theme().text);
    painter.drawText(row, Qt::AlignVCenter, title);
    row.setLeft(row.left() + QFontMetrics(bold).horizontalAdvance(title) +
                (title.isEmpty() ? 0 : 3 * em() / 2));

    painter.setFont(m_typeface);
    painter.setPen(theme().mutedText);
    if (!hasData()) {
        painter.drawText(viewport().adjusted(2 * em(), 2 * em(), -2 * em(), 0),
                         Qt::AlignCenter | Qt::TextWordWrap, emptyText());
        return;
    }
    const QFontMetrics metrics(m_typeface);
    for (qsizetype index = 0; index < m_legend.size(); ++index) {
        const LegendEntry& entry = m_legend[index];
        const QString name = metrics.elidedText(entry.name, Qt::ElideMiddle, 24 * em());
        const int width = em() + metrics.horizontalAdvance(name);
        if (width > row.width() - (index + 1 < m_legend.size() ? 3 * em() : 0)) {
            painter.drawText(row, Qt::AlignVCenter, "+" + countText(m_legend.size() - index));
            break;
        }
        const int side = 2 * em() / 3;
        paintSwatch(painter, entry, QRectF(row.left(), row.center().y() + 1 - side / 2.0, side, side));
        painter.drawText(row.adjusted(em(), 0, 0, 0), Qt::AlignVCenter, name);
        row.setLeft(row.left() + width + em());
    }
}

void Plot::paintSelection(QCPPainter& painter) const
{
    const ViewState& view = m_document.view();
    if (m_printing || !view.page())
        return;
    const double key = view.axis()->keyOf(*view.page());
    for (const QCPAxis* axis : pageAxes()) {
        if (!axis->range().contains(key))
            continue;
        const QRect panel = axis->axisRect()->rect();
        const double x = axis->coordToPixel(key);
        // Dots leave a spike under the marker visible.
        painter.setPen(QPen(withAlpha(theme().text, 0.6), 1, Qt::DotLine));
        painter.drawLine(QLineF(x, panel.top(), x, panel.bottom()));
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(theme().text);
        const double top = panel.top();
        painter.drawPolygon(QPolygonF({{x - 4, top - 5}, {x + 4, top - 5}, {x, top + 1}}));
        painter.setRenderHint(QPainter::Antialiasing, false);
    }
}

void Plot::paintBand(QCPPainter& painter) const
{
    const std::optional<Band>& band = m_document.analysis().options.band;
    const auto& pageAxis = m_document.view().axis();
    if (!band || !pageAxis || !pageAxis->followsBatchAxis())
        return;
    painter.setPen(QPen(theme().accent, 1, Qt::DashLine));
    for (const QCPAxis* axis : pageAxes()) {
        for (const double edge : {band->low, band->high}) {
            if (!axis->range().contains(edge))
                continue;
            const double x = axis->coordToPixel(edge);
            painter.drawLine(QLineF(x, axis->axisRect()->top(), x, axis->axisRect()->bottom()));
        }
    }
}

} // namespace pagefit
