#include "ui/plots/plot.h"

#include "ui/plots/log_ticker.h"
#include "ui/plots/painted.h"
#include "ui/plots/plot_gestures.h"
#include "ui/plots/trace_line.h"
#include "ui/style/text.h"

#include <QMenu>

namespace pagefit {
namespace {

QList<const TraceLine*> namedLines(const QList<QCPAbstractPlottable*>& plottables)
{
    QList<const TraceLine*> lines;
    for (const QCPAbstractPlottable* plottable : plottables)
        if (const auto* line = dynamic_cast<const TraceLine*>(plottable); line && !line->name().isEmpty())
            lines.append(line);
    return lines;
}

/// A range of positive width around `extent` that the axis can show.
QCPRange paddedRange(Extent extent, double margin, bool logarithmic)
{
    if (logarithmic) {
        if (extent.empty() || extent.high <= 0)
            return {0.1, 10};
        const double low = extent.low > 0 ? extent.low : extent.high * 1e-6;
        const double factor = extent.high > low * (1 + 1e-9) ? std::pow(extent.high / low, margin) : 2;
        return {low / factor, extent.high * factor};
    }
    if (extent.empty())
        return {0, 1};
    const double size = std::max(std::abs(extent.low), std::abs(extent.high));
    const double width = extent.high - extent.low;
    const double room = width > size * 1e-9 ? width * margin : (size > 0 ? size / 10 : 1);
    return {extent.low - room, extent.high + room};
}

} // namespace

Plot::Plot(Document& document, QString title, const QString& fileStem)
    : m_document(document), m_title(std::move(title))
{
    setObjectName(fileStem);
    setAccessibleName(m_title);
    setLocale(QLocale::c());
    setAutoAddPlottableToLegend(false);
    setPlottingHint(QCP::phFastPolylines);
    plotLayout()->setAutoMargins(QCP::msNone);
    useScreenStyle();
    new Painted(this, "axes", [this](QCPPainter& painter) { paintBand(painter); });
    new Painted(this, "legend", [this](QCPPainter& painter) { paintHeading(painter); });
    new Painted(this, "overlay", [this](QCPPainter& painter) { paintSelection(painter); });
    new PlotGestures(*this);
    showContent(false);

    const ViewState* view = &document.view();
    connect(this, &QCustomPlot::beforeReplot, this, [this] {
        ensureBuilt();
        m_undrawn = false;
    });
    connect(&document, &Document::solutionChanged, this, &Plot::refresh);
    connect(&document, &Document::analysisChanged, this, [this, band = std::optional<Band>()]() mutable {
        if (std::exchange(band, m_document.analysis().options.band) != m_document.analysis().options.band)
            redraw();
    });
    connect(view, &ViewState::coverChanged, this, &Plot::refresh);
    connect(view, &ViewState::zoomReset, this, &Plot::resetZoom);
    connect(view, &ViewState::rangeChanged, this, &Plot::followPageRange);
    connect(view, &ViewState::selectionChanged, this, [this] {
        if (isVisible() && !m_undrawn)
            layer("overlay")->replot();
        else
            redraw();
    });
}

bool Plot::hasData() const
{
    return m_document.solution() != nullptr;
}

std::vector<PlotColumn> Plot::data()
{
    ensureBuilt();
    return columns();
}

void Plot::print(QCPPainter& painter, QSize size, double typePoints, const QString& title)
{
    m_printing = true;
    m_printTitle = title;
    m_theme = &lightTheme();
    m_typeface.setPixelSize(std::max(1, qRound(typePoints * 96 / 72)));
    m_stale = true;
    ensureBuilt();
    // The margins follow from the ticks, and some layouts follow from the margins.
    const QRect onScreen = viewport();
    setViewport({QPoint(), size});
    updateLayout();
    toPainter(&painter, size.width(), size.height());
    setViewport(onScreen);
    m_printing = false;
    useScreenStyle();
    refresh();
}

void Plot::showContent(bool on)
{
    for (const char* name : {"grid", "main", "axes", "overlay"})
        layer(name)->setVisible(on);
}

void Plot::refresh()
{
    m_stale = true;
    // Whatever paints on these layers may then count on the data that rebuild() saw.
    showContent(false);
    // Plottables hold their snapshots, which a hidden plot should not keep alive.
    if (!isVisible())
        clearPlottables();
    redraw();
}

void Plot::redraw()
{
    // Drawing waits for the paint event, so that a new fit and the layouts it causes cost one frame.
    m_undrawn = true;
    update();
}

void Plot::useScreenStyle()
{
    m_theme = &currentTheme();
    m_typeface = font();
    m_typeface.setPixelSize(std::max(10, QFontInfo(font()).pixelSize() - 1));
}

void Plot::ensureBuilt()
{
    if (!std::exchange(m_stale, false))
        return;
    clearPlottables();
    clearItems();
    m_legend.clear();
    std::erase_if(m_axes, [](const AxisState& state) { return !state.axis; });
    const bool filled = hasData();
    if (filled)
        rebuild();
    showContent(filled);
    const bool headed = !m_printing || !m_printTitle.isEmpty() || !m_legend.isEmpty();
    plotLayout()->setMargins({em() / 3, headed ? 2 * em() : 0, em() / 3, 0});
    setBackground(theme().surface);
    styleAxes();
}

void Plot::styleAxes()
{
    for (QCPAxisRect* panel : axisRects()) {
        panel->setMinimumMargins({em() / 2, em() / 2, em(), em() / 2});
        for (QCPAxis* axis : panel->axes()) {
            axis->setBasePen(QPen(theme().greyed, 0));
            axis->setTickPen(QPen(theme().greyed, 0));
            axis->setSubTickPen(Qt::NoPen);
            axis->setTickLength(0, em() / 3);
            axis->setTickLabelPadding(em() / 4);
            axis->setLabelPadding(em() / 3);
            axis->setTickLabelColor(theme().mutedText);
            axis->setLabelColor(theme().mutedText);
            axis->setTickLabelFont(m_typeface);
            axis->setLabelFont(m_typeface);
            axis->grid()->setPen(QPen(theme().grid, 0));
            axis->grid()->setZeroLinePen(QPen(theme().border, 0));
        }
    }
}

Plot::AxisState& Plot::stateOf(QCPAxis* axis)
{
    const auto found =
        std::ranges::find_if(m_axes, [&](const AxisState& state) { return state.axis == axis; });
    return found != m_axes.end() ? *found : m_axes.emplace_back(AxisState{.axis = axis});
}

bool Plot::canZoom(const QCPAxis* axis) const
{
    return std::ranges::any_of(m_axes, [&](const AxisState& state) { return state.axis == axis; });
}

QList<QCPAxis*> Plot::pageAxes() const
{
    QList<QCPAxis*> axes;
    for (const AxisState& state : m_axes)
        if (state.axis && state.pages)
            axes.append(state.axis);
    return axes;
}

void Plot::linkPageAxis(QCPAxis* axis, bool labelled)
{
    const ViewState& view = m_document.view();
    stateOf(axis).pages = true;
    setLogarithmic(axis, view.logAxis());
    axis->setRange(view.range().low, view.range().high);
    axis->setLabel(labelled && view.axis() ? channelText(view.axis()->channel()) : QString());
}

void Plot::followPageRange()
{
    for (QCPAxis* axis : pageAxes()) {
        linkPageAxis(axis, !axis->label().isEmpty());
        redraw();
    }
}

void Plot::setHome(QCPAxis* axis, Extent extent, double margin)
{
    AxisState& state = stateOf(axis);
    state.pages = false;
    state.home = paddedRange(extent, margin, axis->scaleType() == QCPAxis::stLogarithmic);
    // A zoom that shows none of the data belongs to another scale or quantity.
    state.zoomed =
        state.zoomed && axis->range().lower < state.home.upper && axis->range().upper > state.home.lower;
    if (!state.zoomed)
        axis->setRange(state.home);
}

void Plot::setLogarithmic(QCPAxis* axis, bool on)
{
    if (on == (axis->scaleType() == QCPAxis::stLogarithmic))
        return;
    axis->setScaleType(on ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    axis->setTicker(QSharedPointer<QCPAxisTicker>(on ? new LogTicker : new QCPAxisTicker));
}

void Plot::zoomAxis(QCPAxis* axis, QCPRange range)
{
    if (!canZoom(axis))
        return;
    if (isPageAxis(axis)) {
        m_document.view().setRange({range.lower, range.upper});
        return;
    }
    stateOf(axis).zoomed = true;
    axis->setRange(range);
    redraw();
}

void Plot::resetZoom()
{
    ViewState& view = m_document.view();
    for (AxisState& state : m_axes) {
        state.zoomed = false;
        if (state.axis && !state.pages)
            state.axis->setRange(state.home);
    }
    if (!pageAxes().isEmpty())
        view.setRange(view.fullRange());
    redraw();
}

TraceLine* Plot::addTrace(QCPAxisRect* panel, std::shared_ptr<const Trace> trace, const QString& name,
                          const QColor& colour)
{
    const bool greying = m_document.view().cover() == PageCover::Excited;
    auto* line = new TraceLine(panel, std::move(trace), colour, greying ? theme().greyed : colour);
    line->setName(name);
    return line;
}

Extent Plot::addLogTrace(QCPAxisRect* panel, const std::shared_ptr<const Trace>& trace, const QString& name,
                         const QColor& colour)
{
    addTrace(panel, trace, name, colour);
    addLegend({name, colour});
    Extent extent = trace->finiteExtent(Trace::Part::Excited, true);
    extent.include(trace->finiteExtent(Trace::Part::Unexcited, true));
    return extent;
}

std::vector<PlotColumn> Plot::pageColumns() const
{
    const Batch& batch = m_document.dataset()->batch();
    std::vector<PlotColumn> table{{"page", {batch.pageNumbers.begin(), batch.pageNumbers.end()}}};
    if (batch.hasAxis)
        table.push_back({channelText(batch.axisChannel), batch.axis});
    return table;
}

std::vector<PlotColumn> Plot::columns() const
{
    const Batch& batch = m_document.dataset()->batch();
    std::vector<PlotColumn> table = pageColumns();
    for (const TraceLine* line : namedLines(mPlottables)) {
        PlotColumn& column =
            table.emplace_back(PlotColumn{line->name(), std::vector<double>(batch.shape.pages)});
        for (std::size_t page = 0; page < batch.shape.pages; ++page)
            column.values[page] = line->trace().ofPage(page);
    }
    return table;
}

QString Plot::describe(const QCPAxisRect& panel, QPointF at) const
{
    if (!isPageAxis(panel.axis(QCPAxis::atBottom)))
        return numberText(at.x()) + ", " + numberText(at.y());
    const std::size_t page = pageUnder(panel, at);
    QStringList parts{pageText(m_document.dataset()->batch(), page)};
    for (const TraceLine* line : namedLines(panel.plottables()).mid(0, 6))
        parts.append(line->name() + ": " + numberText(line->trace().ofPage(page)));
    return parts.join("   ");
}

std::size_t Plot::pageUnder(const QCPAxisRect& panel, QPointF at) const
{
    const PageAxis& axis = *m_document.view().axis();
    const QCPAxis* keys = panel.axis(QCPAxis::atBottom);
    const QCPAxis* values = panel.axis(QCPAxis::atLeft);
    const QPointF cursor(keys->coordToPixel(at.x()), values->coordToPixel(at.y()));
    std::size_t best = axis.nearestPosition(at.x());
    // Many pages share a pixel, and the user aims at the spike among them.
    constexpr double reach = 4;
    const std::size_t first = axis.firstFrom(keys->pixelToCoord(cursor.x() - reach));
    const std::size_t end = axis.firstFrom(keys->pixelToCoord(cursor.x() + reach));
    double nearest = std::numeric_limits<double>::infinity();
    for (const TraceLine* line : namedLines(panel.plottables())) {
        for (std::size_t position = first; position < end; ++position) {
            const QPointF offset =
                line->coordsToPixels(axis.keys()[position], line->trace().at(position)) - cursor;
            if (const double distance = QPointF::dotProduct(offset, offset); distance < nearest) {
                nearest = distance;
                best = position;
            }
        }
    }
    return axis.pageAt(best);
}

void Plot::pick(const QCPAxisRect& panel, QPointF at)
{
    if (isPageAxis(panel.axis(QCPAxis::atBottom)))
        m_document.view().inspect(pageUnder(panel, at), m_document.view().row());
}

bool Plot::canPickRange(const QCPAxisRect& panel) const
{
    return isPageAxis(panel.axis(QCPAxis::atBottom)) && m_document.view().axis()->followsBatchAxis();
}

void Plot::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::StyleChange || event->type() == QEvent::FontChange) {
        useScreenStyle();
        refresh();
    }
    QCustomPlot::changeEvent(event);
}

void Plot::resizeEvent(QResizeEvent* /*event*/)
{
    setViewport(rect());
    redraw();
}

void Plot::paintEvent(QPaintEvent* event)
{
    // The window may have moved to a screen of another density.
    if (!qFuzzyCompare(bufferDevicePixelRatio(), devicePixelRatioF())) {
        setBufferDevicePixelRatio(devicePixelRatioF());
        m_undrawn = true;
    }
    if (m_undrawn) {
        // replot() would ask for a second paint event.
        setAttribute(Qt::WA_UpdatesDisabled);
        replot(rpQueuedRefresh);
        setAttribute(Qt::WA_UpdatesDisabled, false);
    }
    QCustomPlot::paintEvent(event);
}

void Plot::contextMenuEvent(QContextMenuEvent* event)
{
    if (!hasData())
        return;
    ViewState& view = m_document.view();
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction("Reset zoom", this, &Plot::resetZoom);
    if (!pageAxes().isEmpty()) {
        QAction* logAxis = menu->addAction("Logarithmic page axis", &view, &ViewState::setLogAxis);
        logAxis->setCheckable(true);
        logAxis->setChecked(view.logAxis());
        logAxis->setEnabled(view.canUseLogAxis());
    }
    extendMenu(*menu);
    menu->addSeparator();
    Q_EMIT view.plotMenuOpening(this, menu);
    menu->popup(event->globalPos());
}

} // namespace pagefit
