#pragma once

#include "ui/response/entry_plot.h"

namespace pagefit {

/// Magnitude and phase of each entry over the pages, above a strip that tells how well they were measured.
class BodePlot : public EntryPlot {
    Q_OBJECT
public:
    BodePlot(Document& document, const ResponseSettings& settings, const QString& fileStem = "response");

protected:
    void rebuild() override;
    [[nodiscard]] std::vector<PlotColumn> columns() const override;
    [[nodiscard]] std::optional<std::size_t> pageAt(const EntryPanel& panel, QPointF at) const override;
    [[nodiscard]] QString describe(const QCPAxisRect& panel, QPointF at) const override;
    [[nodiscard]] ChannelSpan outputsOf(const EntryPanel& panel) const override;

    /// By default the strip holds the coherence.
    [[nodiscard]] virtual bool hasStrip() const;
    virtual void fillStrip(EntryPanel& panel);
    /// Adds what lies under the lines of a panel.
    virtual void mark(const EntryPanel& panel);
    [[nodiscard]] std::optional<std::size_t> hoveredPage() const { return m_hovered; }
    /// The first of the `texts` that fits beside the panel is drawn.
    void label(EntryPanel& panel, const QStringList& texts) const;

    void resizeEvent(QResizeEvent* event) override;

private:
    struct Lines;
    struct Entry;

    [[nodiscard]] std::vector<PanelRow> rowsThatFit() const;
    /// Those on show, one input after another, worked out on every core.
    [[nodiscard]] std::vector<Entry> entriesToDraw(bool withPhase) const;
    void fillEntries(EntryPanel& magnitudePanel, std::span<const Entry> entries);
    /// Returns the values that the panel should show.
    Extent addLines(EntryPanel& panel, std::size_t output, const Lines& lines);
    Extent addLimits(EntryPanel& panel);
    void setValueRange(EntryPanel& panel, Extent range, const AxisLimits& typed, double margin);
    [[nodiscard]] Extent coveredExtent(const Trace& trace) const;
    void addLegend();
    void paintCursor(QCPPainter& painter) const;

    mutable std::optional<std::size_t> m_hovered;
};

} // namespace pagefit
