#pragma once

#include "ui/plots/plot.h"

namespace pagefit {

/// The MAC of each physical mode with each other one, or with the shapes of another test if there are any.
class MacPlot : public Plot {
    Q_OBJECT
public:
    explicit MacPlot(Document& document);

    /// `fitted` has a model, or is null.
    void setModel(std::shared_ptr<const Solution> fitted);
    [[nodiscard]] bool hasData() const override { return !m_rows.empty(); }

signals:
    /// Indices of modes, the second among the other shapes if there are any.
    void pairChosen(std::size_t mode, std::size_t partner);

protected:
    void rebuild() override;
    [[nodiscard]] std::vector<PlotColumn> columns() const override;
    [[nodiscard]] QString describe(const QCPAxisRect& panel, QPointF at) const override;
    void pick(const QCPAxisRect& panel, QPointF at) override;

private:
    [[nodiscard]] const Shapes& partners() const;
    [[nodiscard]] double value(std::size_t mode, std::size_t partner) const;
    [[nodiscard]] std::pair<std::size_t, std::size_t> pairAt(QPointF at) const;
    void paintCells(QCPPainter& painter) const;

    std::shared_ptr<const Solution> m_fitted;
    std::vector<std::size_t> m_rows;
    std::vector<std::size_t> m_columns;
};

} // namespace pagefit
