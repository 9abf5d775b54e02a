#pragma once

#include "ui/document/document.h"
#include "ui/style/flat_table.h"

namespace pagefit {

/// A line for each of the worst outliers of the solution.
class OutlierModel : public FlatTable {
public:
    enum Column { PageColumn, AxisColumn, ExperimentColumn, ScoreColumn, KindColumn, ColumnCount };
    /// The number behind a cell's text, to sort by.
    static constexpr int numberRole = Qt::UserRole;

    explicit OutlierModel(Document& document, QObject* parent = nullptr);

    [[nodiscard]] std::span<const Cell> cells() const;

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    [[nodiscard]] std::size_t lineCount() const override { return cells().size(); }
    [[nodiscard]] double number(Cell cell, int column) const;
    [[nodiscard]] QString text(Cell cell, int column) const;

    std::shared_ptr<const Solution> m_solution;
};

} // namespace pagefit
