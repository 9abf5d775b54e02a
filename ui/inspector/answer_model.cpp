#include "ui/inspector/answer_model.h"

#include "ui/style/text.h"
#include "ui/style/theme.h"

#include <cmath>

namespace pagefit {

AnswerModel::AnswerModel(Document& document, QObject* parent)
    : FlatTable(ColumnCount, parent), m_document(document)
{
    connect(&document, &Document::solutionChanged, this, &AnswerModel::follow);
    connect(&document.view(), &ViewState::selectionChanged, this, &AnswerModel::follow);
}

void AnswerModel::follow()
{
    const std::optional<std::size_t> page = m_document.view().page();
    auto solution = page ? m_document.solution() : nullptr;
    // Without a reset, the table keeps its place as the user steps through the pages.
    const bool sameLines = solution && m_solution && solution->dataset == m_solution->dataset;
    if (!sameLines)
        beginResetModel();
    m_solution = std::move(solution);
    m_page = page.value_or(0);
    if (sameLines)
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
    else
        endResetModel();
}

QVariant AnswerModel::data(const QModelIndex& index, int role) const
{
    const Fit& fit = *m_solution->fit;
    const std::size_t line = index.row() % (fit.shape.columns + 1);
    const std::size_t output = index.row() / (fit.shape.columns + 1);
    if (line == 0 && role == Qt::ForegroundRole)
        return currentTheme().mutedText;
    if (role != Qt::DisplayRole && role != Qt::ToolTipRole)
        return {};
    if (line == 0)
        return role == Qt::DisplayRole && index.column() == NameColumn
                   ? toQString(m_solution->batch().outputs[output].name) + " ←"
                   : QString();
    const std::size_t column = line - 1;
    const std::size_t entry = fit.entry(m_page, column, output);
    const double error = fit.standardError[entry];
    const Channel& from = m_solution->batch().inputs[column];
    const Channel& to = m_solution->batch().outputs[output];
    if (role == Qt::ToolTipRole) {
        return plainToolTip(QString("X(%1,%2): ").arg(column + 1).arg(output + 1) +
                            channelText({to.name + " ← " + from.name, responseUnit(from, to)}) + '\n' +
                            complexText(fit.x[entry], 10) +
                            (std::isnan(error) ? "" : "\nStandard error: " + numberText(error, 3)));
    }
    if (index.column() == NameColumn)
        return toQString(from.name);
    if (index.column() == ValueColumn)
        return complexText(fit.x[entry], 3);
    return std::isnan(error) ? QString() : "± " + numberText(error, 2);
}

} // namespace pagefit
