#pragma once

#include "ui/response/entry_plot.h"

namespace pagefit {

/// Magnitude and phase of each entry over the pages, above the coherence of the outputs.
class BodePlot : public EntryPlot {
    Q_OBJECT
public:
    BodePlot(Document& document, const ResponseSettings& settings);

protected:
    void rebuild() override;
    [[nodiscard]] std::vector<PlotColumn> columns() const override;
    [[nodiscard]] std::optional<std::size_t> pageAt(const EntryPanel& panel, QPointF at) const override;

private:
    void fillEntry(EntryPanel& magnitudePanel);
    void fillCoherence();
    /// Returns the values that the panel should show.
    Extent addLines(EntryPanel& panel, const ResponseView::Banded& current,
                    const ResponseView::Banded& pinned, const QString& name);
    Extent addLimits(EntryPanel& panel);
    [[nodiscard]] Extent coveredExtent(const Trace& trace) const;
    void label(EntryPanel& panel, const QString& quantity, const QString& unit, const QString& brief) const;

    std::vector<std::pair<QString, std::shared_ptr<const Trace>>>
        m_unnamedLines; ///< bands, and what is pinned
};

} // namespace pagefit
