#pragma once

#include "ui/document/document.h"
#include "ui/style/theme.h"

#include <qcustomplot.h>

namespace pagefit {

class TraceLine;

/// The numbers behind a plot, for CSV. Columns may differ in length.
struct PlotColumn {
    QString name; ///< may hold the user's text
    std::vector<double> values;
};

struct LegendEntry {
    enum class Shape { Square, Line, Dot, Ring };

    QString name;
    QColor colour;
    Shape shape = Shape::Square;
};

/// What every plot shares: theme, title and legend, zoom and pan, read-out, the linked page axis with the
/// selected page, and printing. A subclass fills itself in rebuild(), with any layout of axis rects.
class Plot : public QCustomPlot {
    Q_OBJECT
public:
    /// `fileStem` names exported files ("error_map"), and is the objectName().
    Plot(Document& document, QString title, const QString& fileStem);

    [[nodiscard]] const QString& title() const { return m_title; }
    /// For a picture, which is seen without the window around it.
    [[nodiscard]] virtual QString paperTitle() const { return m_title; }
    [[nodiscard]] QString fileStem() const { return objectName(); }
    /// False while there is nothing to export. By default, whether there is a solution.
    [[nodiscard]] virtual bool hasData() const;
    /// Call only if hasData().
    [[nodiscard]] std::vector<PlotColumn> data();
    /// Draws the plot as it is zoomed, on white and without the cursor marks. It need not be visible.
    /// The size is in pixels of 1/96 inch; scale the painter for other resolutions.
    void print(QCPPainter& painter, QSize size, double typePoints, const QString& title);

    /// Has rebuild() called before the plot is next seen. A new solution, theme or cover does this already.
    void refresh();
    void resetZoom();
    [[nodiscard]] bool isPageAxis(const QCPAxis* axis) const { return pageAxes().contains(axis); }

protected:
    /// Adds plottables and items, in the colours of theme(); the earlier ones have been removed.
    /// Is called only if hasData(); otherwise the plot shows emptyText().
    virtual void rebuild() = 0;
    /// Is called after rebuild(). By default pageColumns(), and then a column for each named trace.
    [[nodiscard]] virtual std::vector<PlotColumn> columns() const;
    /// The read-out for a place in a panel, in its coordinates. By default the page and each trace there.
    [[nodiscard]] virtual QString describe(const QCPAxisRect& panel, QPointF at) const;
    /// A click. By default it selects the page, if the panel has a page axis.
    virtual void pick(const QCPAxisRect& panel, QPointF at);
    /// A drag with the band tool. By default it sets the band, if the panel has a page axis.
    [[nodiscard]] virtual bool canPickRange(const QCPAxisRect& panel) const;
    virtual void pickRange(Band range) { m_document.setBand(range); }
    /// Why there is nothing to see, while hasData() is false.
    [[nodiscard]] virtual QString emptyText() const { return {}; }
    /// Adds to the context menu.
    virtual void extendMenu(QMenu& /*menu*/) {}

    [[nodiscard]] Document& document() const { return m_document; }
    [[nodiscard]] const Theme& theme() const { return *m_theme; }
    /// The font of the tick labels. Derive every size from it, so that printing scales them.
    [[nodiscard]] const QFont& typeface() const { return m_typeface; }
    [[nodiscard]] int em() const { return m_typeface.pixelSize(); }
    [[nodiscard]] bool printing() const { return m_printing; }
    /// Whether rebuild() has run since the last refresh().
    [[nodiscard]] bool isCurrent() const { return !m_stale; }

    void setTitle(const QString& title) { m_title = title; }
    void setLegend(QList<LegendEntry> entries) { m_legend = std::move(entries); }
    void addLegend(const LegendEntry& entry) { m_legend.append(entry); }

    /// Makes a bottom axis the shared page axis, with its range, scale and the selected page. Call it in
    /// rebuild(), which is when a `labelled` axis gets its label.
    void linkPageAxis(QCPAxis* axis, bool labelled = true);
    /// The range that reset returns to, with `margin` of it added at each end. It applies at once unless the
    /// user has zoomed that axis. Set the scale first. Only axes with a home can be zoomed.
    void setHome(QCPAxis* axis, Extent extent, double margin = 0.05);
    /// Lets the next setHome() apply, as when the axis is to show something else.
    void forgetZoom(QCPAxis* axis) { stateOf(axis).zoomed = false; }
    void zoomAxis(QCPAxis* axis, QCPRange range);
    static void setLogarithmic(QCPAxis* axis, bool on);

    /// A line over the panel's bottom and left axes, with its unexcited pages greyed as the view asks.
    TraceLine* addTrace(QCPAxisRect* panel, std::shared_ptr<const Trace> trace, const QString& name,
                        const QColor& colour);
    /// The same with its entry in the legend. Returns the extent that it needs on a logarithmic axis.
    Extent addLogTrace(QCPAxisRect* panel, const std::shared_ptr<const Trace>& trace, const QString& name,
                       const QColor& colour);
    /// The page numbers and, if there is one, the axis.
    [[nodiscard]] std::vector<PlotColumn> pageColumns() const;

    /// The page whose point on a named trace is nearest to a place in a panel that has a page axis.
    [[nodiscard]] std::size_t pageUnder(const QCPAxisRect& panel, QPointF at) const;

    void paintEvent(QPaintEvent* event) override;
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    friend class PlotGestures;

    struct AxisState {
        QPointer<QCPAxis> axis;
        bool pages = false;
        bool zoomed = false;
        QCPRange home;
    };

    [[nodiscard]] AxisState& stateOf(QCPAxis* axis);
    [[nodiscard]] QList<QCPAxis*> pageAxes() const;
    [[nodiscard]] bool canZoom(const QCPAxis* axis) const;
    void useScreenStyle();
    void showContent(bool on);
    void ensureBuilt();
    void styleAxes();
    void followPageRange();
    void redraw();
    void paintHeading(QCPPainter& painter) const;
    void paintSelection(QCPPainter& painter) const;
    void paintBand(QCPPainter& painter) const;

    Document& m_document;
    QString m_title;
    QString m_printTitle;
    QList<LegendEntry> m_legend;
    std::vector<AxisState> m_axes;
    const Theme* m_theme = &currentTheme();
    QFont m_typeface;
    bool m_stale = true;
    bool m_undrawn = true;
    bool m_printing = false;
};

} // namespace pagefit
