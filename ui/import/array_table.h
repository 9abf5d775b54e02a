#pragma once

#include "io/import/pages/roles.h"
#include "ui/document/job_runner.h"
#include "ui/style/flat_table.h"

namespace pagefit {

/// The arrays of a source, with a tick for A and one for B, and below them what was skipped and why.
class ArrayTable : public FlatTable {
    Q_OBJECT
public:
    enum Column { Name, SideA, SideB, Size, Type, Preview, ColumnCount };

    ArrayTable(const Source& source, QObject* parent);

    [[nodiscard]] const Sides& sides() const { return m_sides; }
    void setSides(Sides sides);
    /// Ticks or unticks as the user would. Single columns add up to a side, and any other array replaces it.
    void toggle(const QModelIndex& index);

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;

signals:
    void toggled(int column, bool ticked);

private:
    [[nodiscard]] std::size_t lineCount() const override { return m_arrays.size() + m_skipped.size(); }
    [[nodiscard]] bool isTick(const QModelIndex& index) const;
    [[nodiscard]] QString text(std::size_t row, int column) const;
    [[nodiscard]] QString previewText(std::size_t row) const;

    Arrays m_arrays;
    std::vector<SkippedItem> m_skipped;
    Sides m_sides;
    std::vector<std::vector<Complex>> m_previews;
    JobRunner m_reader;
};

} // namespace pagefit
