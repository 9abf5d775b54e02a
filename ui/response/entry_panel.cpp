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
        for (const double step : {15, 30, 45, 90, 180})
            if (step >= rough)
                return step;
        return 360 * std::ceil(rough / 360);
    }
};

/// One label alone would give no scale.
void askForTicks(QCPAxis& axis, int count)
{
    QVector<double> ticks;
    const auto inSight = [&](double tick) { return axis.range().contains(tick); };
    for (const int most = count + 4; count <= most && std::count_if(ticks.begin(), ticks.end(), inSight) < 2;
         ++count) {
        axis.ticker()->setTickCount(count);
        axis.ticker()->generate(axis.range(), QLocale::c(), 'g', 6, ticks, nullptr, nullptr);
    }
}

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

void EntryPanel::setTexts(const QString& name, const QStringList& remarks)
{
    m_name = name;
    m_remarks = remarks;
}

void EntryPanel::setLook(const QFont& typeface, const Theme& theme, bool roomy)
{
    m_roomy = roomy;
    m_typeface = typeface;
    m_theme = &theme;
}

double EntryPanel::weightOf(Kind shown)
{
    return shown == Kind::Phase ? 0.6 : shown == Kind::Strip ? 0.4 : 1;
}

int EntryPanel::leastHeight() const
{
    return headingHeight() + qRound(m_typeface.pixelSize() * (1 + 4 * weight()));
}

bool EntryPanel::remarkHasOwnLine() const
{
    return kind == Kind::Nyquist || (grid().columnCount() > 1 && m_roomy);
}

int EntryPanel::headingHeight() const
{
    if (kind == Kind::Phase || kind == Kind::Strip)
        return 0;
    return QFontMetrics(m_typeface).height() * (remarkHasOwnLine() ? 2 : 1) + m_typeface.pixelSize() / 2;
}

int EntryPanel::calculateAutoMargin(QCP::MarginSide side)
{
    return QCPAxisRect::calculateAutoMargin(side) + (side == QCP::msTop ? headingHeight() : 0);
}

/// Ticks are chosen before the layout is, so this goes by the share of the plot that the panel will get.
void EntryPanel::chooseLabels()
{
    const double em = std::max(m_typeface.pixelSize(), 1);
    const QSizeF whole = parentPlot()->viewport().size();
    double weights = 0;
    double spareHeight = whole.height() - 5 * em;
    for (int row = 0; row < grid().rowCount(); ++row) {
        const auto* panel = static_cast<const EntryPanel*>(grid().element(row, 0));
        weights += panel->weight();
        spareHeight -= panel->headingHeight() + (kind == Kind::Nyquist ? 2.5 : 1) * em;
    }
    QSizeF room(whole.width() / grid().columnCount() - 5 * em, spareHeight * weight() / weights);
    if (kind == Kind::Nyquist)
        room = room.boundedTo(room.transposed());
    const int across = qRound(room.width() / ((kind == Kind::Nyquist ? 7 : 5.5) * em));
    const int up = kind == Kind::Nyquist ? across : qRound(room.height() / (2.6 * em));
    askForTicks(*axis(QCPAxis::atBottom), std::clamp(across, 1, 9));
    askForTicks(*axis(QCPAxis::atLeft), std::clamp(up, 1, 7));
    // A heading leaves room above the panel.
    const auto fitting = std::ranges::find_if(m_valueLabels, [&](const QString& label) {
        return QFontMetrics(m_typeface).horizontalAdvance(label) <=
               room.height() + (headingHeight() > 0 ? em : 0);
    });
    axis(QCPAxis::atLeft)
        ->setLabel(fitting != m_valueLabels.end() ? *fitting : m_valueLabels.value(m_valueLabels.size() - 1));
}

void EntryPanel::update(UpdatePhase phase)
{
    if (phase == upPreparation)
        chooseLabels();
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
    const int em = m_typeface.pixelSize();
    // Long texts may reach out over the tick labels, and as far as the next panel.
    const int cellWidth = std::max(grid().rect().width() / grid().columnCount(), outerRect().width());
    const int end = outerRect().center().x() + (cellWidth - em) / 2;
    const int room = cellWidth - em;
    // Slightly smaller type is better than a name cut short.
    QFont type = m_typeface;
    while (6 * (type.pixelSize() - 1) >= 5 * em && QFontMetrics(type).horizontalAdvance(heading()) > room)
        type.setPixelSize(type.pixelSize() - 1);
    const QFontMetrics metrics(type);
    painter.setFont(type);
    const auto write = [&](const QString& text, int from, int linesUp, const QColor& colour) {
        painter.setPen(colour);
        painter.drawText(std::min(from, end - metrics.horizontalAdvance(text)),
                         top() - em / 2 - metrics.descent() - linesUp * metrics.height(), text);
    };
    const QString title = metrics.elidedText(m_name, Qt::ElideMiddle, room);
    const bool ownLine = remarkHasOwnLine();
    write(title, left(), ownLine ? 1 : 0, m_theme->text);
    for (const QString& remark : m_remarks) {
        const int length = metrics.horizontalAdvance(remark);
        if (length <= (ownLine ? room : width() - metrics.horizontalAdvance(title) - em))
            return write(remark, ownLine ? left() : right() - length, 0, m_theme->mutedText);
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
