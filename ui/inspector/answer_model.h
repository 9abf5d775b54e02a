#pragma once

#include "ui/document/document.h"
#include "ui/style/flat_table.h"

namespace pagefit {

/// X on the selected page: a line for each output, and under it each input's entry with its standard error.
class AnswerModel : public FlatTable {
public:
    enum Column { NameColumn, ValueColumn, ErrorColumn, ColumnCount };

    explicit AnswerModel(Document& document, QObject* parent = nullptr);

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;

private:
    [[nodiscard]] std::size_t lineCount() const override
    {
        return m_solution ? (m_solution->fit->shape.columns + 1) * m_solution->fit->shape.outputs : 0;
    }
    void follow();

    Document& m_document;
    std::shared_ptr<const Solution> m_solution; ///< null while no page is selected
    std::size_t m_page = 0;
};

} // namespace pagefit
