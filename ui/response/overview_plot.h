#pragma once

#include "ui/plots/stacked_plot.h"
#include "ui/reduce/entry_map.h"
#include "ui/response/response_settings.h"

namespace pagefit {

/// All entries of a response as one map, with a line for each and its magnitude as the colour.
class OverviewPlot : public StackedPlot {
    Q_OBJECT
public:
    /// Borrows the settings. Call refresh() when they change.
    OverviewPlot(Document& document, const ResponseSettings& settings);

    /// A matrix that can be seen whole needs none.
    [[nodiscard]] bool hasData() const override { return m_settings.isLarge(); }

signals:
    void entryChosen(std::size_t column, pagefit::ChannelSpan outputs);

protected:
    void rebuild() override;
    [[nodiscard]] std::vector<PlotColumn> columns() const override;
    [[nodiscard]] QString describe(const QCPAxisRect& panel, QPointF at) const override;
    void pick(const QCPAxisRect& panel, QPointF at) override;
    [[nodiscard]] QString emptyText() const override { return m_settings.whyEmpty; }
    void paintSide(QCPPainter& painter, const QRect& strip) const override;

private:
    [[nodiscard]] EntryOrder order() const;
    [[nodiscard]] std::size_t rowAt(QPointF at) const;
    void paintMap(QCPPainter& painter);

    const ResponseSettings& m_settings;
    std::vector<double> m_edges; ///< of the columns of m_shares
    std::vector<float> m_shares;
};

} // namespace pagefit
