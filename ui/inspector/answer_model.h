#pragma once

#include "ui/document/document.h"

#include <QAbstractTableModel>

namespace pagefit {

/// A line for each entry of X on the selected page, with its standard error.
class AnswerModel : public QAbstractTableModel {
public:
    enum Column { NameColumn, ValueColumn, ErrorColumn, ColumnCount };

    explicit AnswerModel(Document& document, QObject* parent = nullptr);

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

private:
    void follow();

    Document& m_document;
    std::shared_ptr<const Solution> m_solution; ///< null while no page is selected
    std::size_t m_page = 0;
};

} // namespace pagefit
