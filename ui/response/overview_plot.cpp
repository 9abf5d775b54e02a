#include "ui/response/overview_plot.h"

#include "compute/base/order_statistics.h"
#include "compute/response/bands.h"
#include "ui/plots/map_image.h"
#include "ui/response/response_columns.h"
#include "ui/style/text.h"

namespace pagefit {
namespace {

MapColours overviewColours(const Theme& theme)
{
    return {theme, {fromDecibels(-50), 1}, 1};
}

} // namespace

OverviewPlot::OverviewPlot(Document& document, const ResponseSettings& settings)
    : StackedPlot(document, "Every entry, beside its own peak", "overview"), m_settings(settings)
{
    new Painted(this, "main", [this](QCPPainter& painter) { paintMap(painter); });
}

EntryOrder OverviewPlot::order() const
{
    const Response& response = m_settings.scene->data.response;
    return {response.inputs.size(), response.outputs.size()};
}

void OverviewPlot::rebuild()
{
    arrangePanel();
    axisRect()->setAutoMargins(QCP::msTop | QCP::msBottom | QCP::msLeft);
    m_edges.clear();
    const Response& response = m_settings.scene->data.response;
    // Each reference names its block of lines.
    const bool byOutput = response.inputs.size() > response.outputs.size();
    const std::vector<Channel>& references = byOutput ? response.outputs : response.inputs;
    const std::size_t block = response.entries() / references.size();
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (const std::size_t index : spreadIndices(references.size(), 16))
        ticker->addTick((static_cast<double>(index) + 0.5) * static_cast<double>(block),
                        QFontMetrics(typeface())
                            .elidedText(toQString(references[index].name), Qt::ElideMiddle, 8 * em()));
    yAxis->setTicker(ticker);
    yAxis->setRangeReversed(true);
    yAxis->grid()->setVisible(false);
    yAxis->setLabel(countText(block, byOutput ? "input" : "output") +
                    (byOutput ? " to each output" : " from each input"));
    setHome(yAxis, {0, static_cast<double>(response.entries())}, 0);
    if (!printing())
        setLegend({{"click a line for its entry", Qt::transparent}});
}

void OverviewPlot::paintMap(QCPPainter& painter)
{
    const QRect box = axisRect()->rect();
    if (box.isEmpty())
        return;
    std::vector<double> edges;
    for (int pixel = 0; pixel <= box.width(); ++pixel)
        edges.push_back(xAxis->pixelToCoord(box.left() + pixel));
    if (std::exchange(m_edges, edges) != edges)
        m_shares = entryMap(m_settings.scene->data, edges);
    const MapColours colours = overviewColours(theme());
    const EntryOrder rows = order();
    const std::size_t block = std::max(rows.inputs, rows.outputs);
    const auto rowOfPixel = [&](int y) { return rowAt({0, yAxis->pixelToCoord(box.top() + y + 0.5)}); };
    QImage image(box.size(), QImage::Format_RGB32);
    for (int y = 0; y < box.height(); ++y) {
        const float* shares = &m_shares[rowOfPixel(y) * box.width()];
        auto* pixels = reinterpret_cast<QRgb*>(image.scanLine(y));
        const bool between = rowOfPixel(y) / block != rowOfPixel(y + 2) / block;
        for (int x = 0; x < box.width(); ++x)
            pixels[x] = between ? theme().surface.rgb() : colours.of(shares[x], false);
    }
    painter.drawImage(box, image);
}

void OverviewPlot::paintSide(QCPPainter& painter, const QRect& strip) const
{
    const QRect bar(strip.left(), strip.top(), em(), strip.height());
    painter.drawImage(bar, overviewColours(theme()).bar());
    painter.setFont(typeface());
    painter.setPen(theme().mutedText);
    const QRect beside = strip.adjusted(3 * em() / 2, 0, 0, 0);
    painter.drawText(beside, Qt::AlignTop, "0 dB");
    painter.drawText(beside, Qt::AlignVCenter, "−25 dB");
    painter.drawText(beside, Qt::AlignBottom, "−50 dB");
}

std::size_t OverviewPlot::rowAt(QPointF at) const
{
    return static_cast<std::size_t>(
        std::clamp(at.y(), 0.0, static_cast<double>(m_settings.scene->data.response.entries() - 1)));
}

QString OverviewPlot::describe(const QCPAxisRect& /*panel*/, QPointF at) const
{
    const ResponseScene& scene = *m_settings.scene;
    const std::size_t page = scene.pageNear(at.x());
    const std::size_t input = order().input(rowAt(at));
    const std::size_t output = order().output(rowAt(at));
    return pageText(scene.batch(), page) + "   " + scene.channelsText(input, output) + ": " +
           numberText(std::abs(scene.data.value(page, input, output))) + ' ' +
           scene.magnitudeUnit(input, output, false);
}

void OverviewPlot::pick(const QCPAxisRect& /*panel*/, QPointF at)
{
    document().view().selectPage(m_settings.scene->pageNear(at.x()));
    Q_EMIT entryChosen(order().input(rowAt(at)), {order().output(rowAt(at))});
}

std::vector<PlotColumn> OverviewPlot::columns() const
{
    return responseColumns(pageColumns(), m_settings);
}

} // namespace pagefit
