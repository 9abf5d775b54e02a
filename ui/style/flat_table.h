#pragma once

#include <QAbstractTableModel>

namespace pagefit {

/// A model with a fixed number of columns, and no tree.
class FlatTable : public QAbstractTableModel {
public:
    FlatTable(int columns, QObject* parent) : QAbstractTableModel(parent), m_columns(columns) {}

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const final
    {
        return parent.isValid() ? 0 : static_cast<int>(lineCount());
    }
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const final
    {
        return parent.isValid() ? 0 : m_columns;
    }

protected:
    [[nodiscard]] virtual std::size_t lineCount() const = 0;

private:
    int m_columns;
};

} // namespace pagefit
