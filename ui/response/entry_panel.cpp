#include "ui/response/entry_panel.h"

#include "ui/plots/painted.h"

namespace pagefit {
namespace {

/// Steps that divide a turn.
class DegreeTicker : public QCPAxisTicker {
protected:
    double getTickStep(const QCPRange& range) override
    {
        const double rough = range.size() / (tickCount() + 0.5);
        if (rough < 10)
            return QCPAxisTicker::getTickStep(range);
        return rough < 360 ? pickClosest(rough, {10, 15, 30, 45, 90, 180, 360})
                           : 360 * std::ceil(cleanMantissa(rough / 360));
    }
};

} // namespace

EntryPanel::EntryPanel(QCustomPlot* plot, Kind shown, std::size_t input, std::size_t measured)
    : QCPAxisRect(plot), kind(shown), column(input), output(measured)
{
    setMinimumSize(1, 1);
    for (QCPAxis* each : axes()) {
        each->setLayer("axes");
        each->grid()->setLayer("grid");
        each->setNumberFormat("g");
    }
    if (kind == Kind::Phase)
        axis(QCPAxis::atLeft)->setTicker(QSharedPointer<DegreeTicker>::create());
    auto* texts = new Painted(plot, "axes", [this](QCPPainter& painter) { paintTexts(painter); });
    texts->setParent(this);
}

void EntryPanel::setTexts(const QString& name, const QString& tag, const QStringList& remarks)
{
    m_name = name;
    m_tag = tag;
    m_remarks = remarks;
}

void EntryPanel::setLook(const QFont& typeface, const Theme& theme)
{
    m_typeface = typeface;
    m_theme = &theme;
}

double EntryPanel::weight() const
{
    return kind == Kind::Phase ? 0.6 : kind == Kind::Coherence ? 0.4 : 1;
}

int EntryPanel::headingHeight() const
{
    return heading().isEmpty() ? 0 : 2 * m_typeface.pixelSize();
}

int EntryPanel::calculateAutoMargin(QCP::MarginSide side)
{
    return QCPAxisRect::calculateAutoMargin(side) + (side == QCP::msTop ? headingHeight() : 0);
}

/// Ticks are chosen before the layout is, so this goes by the share of the plot that the panel will get.
void EntryPanel::chooseTickCounts()
{
    const auto* grid = static_cast<const QCPLayoutGrid*>(layout());
    double weights = 0;
    for (int row = 0; row < grid->rowCount(); ++row)
        weights += static_cast<const EntryPanel*>(grid->element(row, 0))->weight();
    const double em = std::max(m_typeface.pixelSize(), 1);
    const QSizeF whole = parentPlot()->viewport().size();
    QSizeF room(whole.width() / grid->columnCount() - 5 * em,
                (whole.height() - (5 + 1.5 * grid->rowCount()) * em) * weight() / weights);
    if (kind == Kind::Nyquist)
        room = room.boundedTo(room.transposed());
    axis(QCPAxis::atBottom)->ticker()->setTickCount(std::clamp(qRound(room.width() / (5.5 * em)), 2, 9));
    axis(QCPAxis::atLeft)
        ->ticker()
        ->setTickCount(std::clamp(qRound(room.height() / ((kind == Kind::Nyquist ? 5.5 : 2.6) * em)), 2, 7));
}

void EntryPanel::update(UpdatePhase phase)
{
    if (phase == upPreparation)
        chooseTickCounts();
    // Circles stay round.
    if (phase == upLayout && kind == Kind::Nyquist) {
        const int spareWidth = std::max(width() - height(), 0);
        const int spareHeight = std::max(height() - width(), 0);
        setOuterRect(outerRect().adjusted(spareWidth / 2, spareHeight / 2, spareWidth / 2 - spareWidth,
                                          spareHeight / 2 - spareHeight));
    }
    QCPAxisRect::update(phase);
}

void EntryPanel::paintTexts(QCPPainter& painter) const
{
    const QFontMetrics metrics(m_typeface);
    const int em = m_typeface.pixelSize();
    painter.setFont(m_typeface);

    // A long heading may reach out over the tick labels, and as far as the next panel.
    const int cellWidth =
        layout()->rect().width() / static_cast<const QCPLayoutGrid*>(layout())->columnCount();
    const int right = outerRect().center().x() + std::max(cellWidth, outerRect().width()) / 2 - em / 2;
    const int start =
        std::max(std::min(left(), right - metrics.horizontalAdvance(heading())), outerRect().left());
    const QRect line(start, top() - headingHeight(), right - start + em / 2, headingHeight() - em / 3);
    const QString name =
        metrics.elidedText(m_name, Qt::ElideMiddle, line.width() - metrics.horizontalAdvance(m_tag));
    painter.setPen(m_theme->text);
    painter.drawText(line, Qt::AlignBottom, name + m_tag);

    for (const QString& remark : m_remarks) {
        const QSize size(metrics.horizontalAdvance(remark) + em / 2, metrics.height());
        if (size.width() > width() || 2 * size.height() > height())
            continue;
        const QRect box(rect().topRight() - QPoint(size.width() - 1, 0), size);
        painter.fillRect(box, withAlpha(m_theme->surface, 0.75));
        painter.setPen(m_theme->mutedText);
        painter.drawText(box, Qt::AlignCenter, remark);
        break;
    }
}

void EntryGrid::updateLayout()
{
    const auto panelAt = [this](int row, int column) {
        return static_cast<const EntryPanel*>(element(row, column));
    };
    const auto labelsOfRow = [&](int row) {
        return panelAt(row, 0)->margins().top() + panelAt(row, 0)->margins().bottom();
    };
    const auto labelsOfColumn = [&](int column) {
        return panelAt(0, column)->margins().left() + panelAt(0, column)->margins().right();
    };
    double weights = 0;
    QSize spare = rect().size();
    for (int row = 0; row < rowCount(); ++row) {
        weights += panelAt(row, 0)->weight();
        spare.rheight() -= labelsOfRow(row);
    }
    for (int column = 0; column < columnCount(); ++column)
        spare.rwidth() -= labelsOfColumn(column);
    spare = spare.expandedTo({1, 1});
    for (int row = 0; row < rowCount(); ++row)
        setRowStretchFactor(row, labelsOfRow(row) + spare.height() * panelAt(row, 0)->weight() / weights);
    for (int column = 0; column < columnCount(); ++column)
        setColumnStretchFactor(column, labelsOfColumn(column) + 1.0 * spare.width() / columnCount());
    QCPLayoutGrid::updateLayout();
}

} // namespace pagefit
