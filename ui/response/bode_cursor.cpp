// What a Bode plot paints on the screen alone: its cursor.
#include "ui/plots/trace_line.h"
#include "ui/response/bode_plot.h"
#include "ui/style/text.h"

namespace pagefit {

void BodePlot::paintCursor(QCPPainter& painter) const
{
    // In a matrix, values that never go away would be clutter.
    const auto page = m_hovered || !settings().showsOneEntry() ? m_hovered : document().view().page();
    const PageAxis& axis = *scene().data.axis;
    if (!page || *page >= axis.size())
        return;
    const double key = axis.keyOf(*page);
    const QFontMetrics metrics(typeface());
    painter.setFont(typeface());
    painter.setRenderHint(QPainter::Antialiasing);
    for (const EntryPanel* panel : panels()) {
        if (!panel->axis(QCPAxis::atBottom)->range().contains(key))
            continue;
        const bool magnitude = panel->kind == EntryPanel::Kind::Magnitude;
        const QString unit = magnitude && settings().decibels         ? " dB"
                             : panel->kind == EntryPanel::Kind::Phase ? "°"
                                                                      : "";
        QList<std::pair<QString, QColor>> words;
        if (magnitude && panel->output == settings().outputs.first)
            words.append({axisValueText(scene().batch(), key), theme().text});
        painter.setPen(theme().surface);
        bool lineIsHigh = false;
        for (const QCPAbstractPlottable* plottable : panel->plottables()) {
            const auto* line = dynamic_cast<const TraceLine*>(plottable);
            if (line == nullptr || line->name().isEmpty())
                continue;
            const double value = line->trace().ofPage(*page);
            words.append({numberText(value, panel->kind == EntryPanel::Kind::Strip ? 3 : 4) + unit,
                          line->pen().color()});
            painter.setBrush(line->pen().color());
            lineIsHigh = lineIsHigh || value > panel->axis(QCPAxis::atLeft)->range().center();
            if (std::isfinite(value) && panel->axis(QCPAxis::atLeft)->range().contains(value))
                painter.drawEllipse(line->coordsToPixels(key, value), 3.5, 3.5);
        }
        int length = em() / 3;
        for (const auto& word : words)
            length += metrics.horizontalAdvance(word.first) + 2 * em() / 3;
        const int cursor = qRound(panel->axis(QCPAxis::atBottom)->coordToPixel(key));
        const int left =
            cursor + em() / 2 + length <= panel->right() ? cursor + em() / 2 : cursor - em() / 2 - length;
        QRect box(std::max(left, panel->left()),
                  lineIsHigh ? panel->bottom() - metrics.height() : panel->top(), length, metrics.height());
        painter.fillRect(box, withAlpha(theme().surface, 0.85));
        for (const auto& [text, colour] : words) {
            painter.setPen(theme().dark ? colour : colour.darker(125));
            painter.drawText(box.adjusted(em() / 2, 0, 0, 0), Qt::AlignVCenter, text);
            box.setLeft(box.left() + metrics.horizontalAdvance(text) + 2 * em() / 3);
        }
    }
}

} // namespace pagefit
