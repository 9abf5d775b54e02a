#include "ui/shapes/mac_plot.h"

#include "ui/plots/map_image.h"
#include "ui/shapes/shape_plot.h"
#include "ui/style/text.h"

#include <numbers>

namespace pagefit {

MacPlot::MacPlot(Document& document) : Plot(document, "MAC", "mac")
{
    setMinimumHeight(12 * em());
    new Painted(this, "main", [this](QCPPainter& painter) { paintCells(painter); });
}

void MacPlot::setModel(std::shared_ptr<const Solution> fitted)
{
    m_fitted = std::move(fitted);
    m_rows = m_fitted ? physicalModes(m_fitted->shapes->shapes) : std::vector<std::size_t>();
    m_columns = m_fitted ? physicalModes(partners()) : m_rows;
    setTitle(m_fitted && !m_fitted->shapes->otherMac.empty() ? "MAC with the other shapes" : "MAC");
    refresh();
}

const Shapes& MacPlot::partners() const
{
    return m_fitted->shapes->otherMac.empty() ? m_fitted->shapes->shapes
                                              : *m_fitted->input->structure.otherShapes;
}

double MacPlot::value(std::size_t mode, std::size_t partner) const
{
    const ShapeResults& results = *m_fitted->shapes;
    return (results.otherMac.empty() ? results.mac
                                     : results.otherMac)[partner * results.shapes.modes.size() + mode];
}

void MacPlot::rebuild()
{
    for (const auto& [axis, modes] : {std::pair{yAxis, &m_rows}, {xAxis, &m_columns}}) {
        constexpr std::size_t mostLabels = 12;
        const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
        for (std::size_t place = 0; place < modes->size(); place += 1 + (modes->size() - 1) / mostLabels)
            ticker->addTick(static_cast<double>(place) + 0.5, countText((*modes)[place] + 1));
        axis->setTicker(ticker);
        axis->grid()->setVisible(false);
        setHome(axis, {0, static_cast<double>(modes->size())}, 0);
    }
    yAxis->setRangeReversed(true);
    yAxis->setLabel(printing() ? "mode" : "");
    xAxis->setLabel(!printing() ? "" : m_fitted->shapes->otherMac.empty() ? "mode" : "other shape");
}

void MacPlot::paintCells(QCPPainter& painter) const
{
    const MapColours colours(theme(), {1, std::numbers::e}, 1);
    QFont small = typeface();
    small.setPixelSize(5 * em() / 6);
    painter.setFont(small);
    painter.setClipRect(axisRect()->rect());
    for (std::size_t row = 0; row < m_rows.size(); ++row)
        for (std::size_t column = 0; column < m_columns.size(); ++column) {
            const auto cornerOf = [&](std::size_t step) {
                return QPointF(xAxis->coordToPixel(static_cast<double>(column + step)),
                               yAxis->coordToPixel(static_cast<double>(row + step)));
            };
            const QRectF cell(cornerOf(0), cornerOf(1));
            const double likeness = value(m_rows[row], m_columns[column]);
            const QColor colour(
                colours.of(std::isnan(likeness) ? -1 : static_cast<float>(std::exp(likeness)), false));
            painter.fillRect(cell, colour);
            painter.setPen(colour.lightness() < 128 ? Qt::white : Qt::black);
            if (likeness >= 0.1 && cell.width() > 2.2 * em() && cell.height() > em())
                painter.drawText(cell, Qt::AlignCenter, QString::number(likeness, 'f', 2));
        }
}

std::pair<std::size_t, std::size_t> MacPlot::pairAt(QPointF at) const
{
    const auto among = [](const std::vector<std::size_t>& modes, double place) {
        return modes[static_cast<std::size_t>(std::clamp(place, 0.0, static_cast<double>(modes.size() - 1)))];
    };
    return {among(m_rows, at.y()), among(m_columns, at.x())};
}

QString MacPlot::describe(const QCPAxisRect& /*panel*/, QPointF at) const
{
    const auto [mode, partner] = pairAt(at);
    return QString("MAC %1 between %2 Hz and %3 Hz. Click to see the two.")
        .arg(numberText(value(mode, partner), 3), numberText(m_fitted->shapes->shapes.modes[mode].frequency),
             numberText(partners().modes[partner].frequency));
}

void MacPlot::pick(const QCPAxisRect& /*panel*/, QPointF at)
{
    const auto [mode, partner] = pairAt(at);
    Q_EMIT pairChosen(mode, partner);
}

std::vector<PlotColumn> MacPlot::columns() const
{
    std::vector<PlotColumn> table{{"frequency (Hz)", {}}};
    for (const std::size_t mode : m_rows)
        table[0].values.push_back(m_fitted->shapes->shapes.modes[mode].frequency);
    for (const std::size_t partner : m_columns) {
        table.push_back({"MAC with " + numberText(partners().modes[partner].frequency, 6) + " Hz", {}});
        for (const std::size_t mode : m_rows)
            table.back().values.push_back(value(mode, partner));
    }
    return table;
}

} // namespace pagefit
