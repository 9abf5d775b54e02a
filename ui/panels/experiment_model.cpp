#include "ui/panels/experiment_model.h"

#include "ui/style/text.h"

#include <cmath>

namespace pagefit {

ExperimentModel::ExperimentModel(Document& document, QObject* parent)
    : QAbstractListModel(parent), m_document(document)
{
    connect(&document, &Document::datasetChanged, this, [this] {
        beginResetModel();
        m_rows = m_document.dataset()->hasExperiments()
                     ? static_cast<int>(m_document.dataset()->batch().shape.rows)
                     : 0;
        endResetModel();
    });
    connect(&document, &Document::solutionChanged, this, &ExperimentModel::refresh);
    connect(&document, &Document::analysisChanged, this, &ExperimentModel::refresh);
}

void ExperimentModel::refresh()
{
    // Sound experiments score about 1, and should look small even when none is worse.
    m_fullBar = 4;
    if (const auto& solution = m_document.solution())
        for (const RowVerdict& verdict : solution->fit->summary.rows)
            if (std::isfinite(verdict.medianScore))
                m_fullBar = std::max(m_fullBar, verdict.medianScore);
    if (m_rows > 0)
        Q_EMIT dataChanged(index(0), index(m_rows - 1));
}

int ExperimentModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : m_rows;
}

RowVerdict ExperimentModel::verdictOn(std::size_t row) const
{
    const auto& solution = m_document.solution();
    return solution && row < solution->fit->summary.rows.size() ? solution->fit->summary.rows[row]
                                                                : RowVerdict();
}

QString ExperimentModel::toolTip(std::size_t row) const
{
    const RowVerdict verdict = verdictOn(row);
    QString text = rowText(m_document.dataset()->batch(), row);
    if (!std::isnan(verdict.medianScore))
        text += "\nMedian score: " + numberText(verdict.medianScore, 3) +
                " noise deviations\nAn outlier on " + percentText(verdict.outlierShare) +
                " of the pages judged";
    return plainToolTip(text);
}

QVariant ExperimentModel::data(const QModelIndex& index, int role) const
{
    const auto row = static_cast<std::size_t>(index.row());
    switch (role) {
    case Qt::DisplayRole:
        return QString::number(row + 1);
    case Qt::CheckStateRole:
        return m_document.analysis().options.excludedRows.contains(row) ? Qt::Unchecked : Qt::Checked;
    case Qt::ToolTipRole:
        return toolTip(row);
    case ScoreRole:
        return verdictOn(row).medianScore;
    case BarRole:
        return std::min(verdictOn(row).medianScore / m_fullBar, 1.0);
    case SuspectRole:
        return m_document.solution() && m_document.solution()->blames(row);
    default:
        return {};
    }
}

Qt::ItemFlags ExperimentModel::flags(const QModelIndex& index) const
{
    const bool optional = index.isValid() && m_document.dataset()->canExcludeRows();
    return QAbstractListModel::flags(index) | (optional ? Qt::ItemIsUserCheckable : Qt::NoItemFlags);
}

bool ExperimentModel::setData(const QModelIndex& index, const QVariant& value, int role)
{
    if (role != Qt::CheckStateRole)
        return false;
    m_document.setRowsExcluded({static_cast<std::size_t>(index.row())}, value.toInt() == Qt::Unchecked);
    return true;
}

} // namespace pagefit
