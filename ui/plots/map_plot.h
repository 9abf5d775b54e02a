#pragma once

#include "ui/plots/stacked_plot.h"

namespace pagefit {

/// Experiment against page in colours, with a colour bar. A pixel shows the largest of its cells.
class MapPlot : public StackedPlot {
public:
    MapPlot(Document& document, QString title, const QString& fileStem);

protected:
    struct Content {
        const CellMap<float>* values = nullptr;
        const CellMap<std::uint8_t>* marks = nullptr; ///< may be null
        Extent scale;                                 ///< of the colours, which is logarithmic
        double strength = 1;                          ///< the part of the theme's heat colours to use
        QString quantity;
        QString (*valueText)(double) = nullptr;
    };

    /// What to show of a solution, which outlives the result.
    [[nodiscard]] virtual Content contentOf(const Solution& solution) const = 0;

    void rebuild() override;
    [[nodiscard]] std::vector<PlotColumn> columns() const override;
    [[nodiscard]] QString describe(const QCPAxisRect& panel, QPointF at) const override;
    void pick(const QCPAxisRect& panel, QPointF at) override;
    void paintSide(QCPPainter& painter, const QRect& strip) const override;

private:
    [[nodiscard]] Cell cellUnder(QPointF at) const;
    void paintSelectedRow(QCPPainter& painter) const;
};

} // namespace pagefit
