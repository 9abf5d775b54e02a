#include "ui/outliers/outlier_model.h"

#include "compute/pages/places.h"
#include "ui/style/text.h"

namespace pagefit {
namespace {

int outlierColumnAlignment(int column)
{
    return static_cast<int>(Qt::AlignVCenter |
                            (column == OutlierModel::KindColumn ? Qt::AlignLeft : Qt::AlignRight));
}

} // namespace

OutlierModel::OutlierModel(Document& document, QObject* parent)
    : FlatTable(ColumnCount, parent), m_solution(document.solution())
{
    connect(&document, &Document::solutionChanged, this, [this, &document] {
        beginResetModel();
        m_solution = document.solution();
        endResetModel();
    });
}

std::span<const Cell> OutlierModel::cells() const
{
    return m_solution ? m_solution->fit->summary.marked.worst : std::span<const Cell>();
}

double OutlierModel::number(Cell cell, int column) const
{
    const Fit& fit = *m_solution->fit;
    switch (column) {
    case PageColumn:
        return static_cast<double>(m_solution->batch().pageNumbers[cell.page]);
    case AxisColumn:
        return m_solution->batch().axis[cell.page];
    case ExperimentColumn:
        return static_cast<double>(cell.row + 1);
    case ScoreColumn:
        return fit.score[cell.page * fit.shape.rows + cell.row];
    default:
        return isSuspectRow(fit, cell.row) ? 1 : 0;
    }
}

QString OutlierModel::text(Cell cell, int column) const
{
    const double value = number(cell, column);
    if (column == AxisColumn)
        return numberText(value, 6);
    if (column == ScoreColumn)
        return value < 1000 ? QString::number(value, 'f', 1) : numberText(value, 3);
    if (column != KindColumn)
        return countText(static_cast<std::size_t>(value));
    const QString origin = toQString(describeRowOrigin(m_solution->batch(), cell.row));
    return (value > 0 ? "suspect experiment" : "isolated") + (origin.isEmpty() ? "" : ", " + origin);
}

QVariant OutlierModel::data(const QModelIndex& index, int role) const
{
    switch (role) {
    case Qt::DisplayRole:
        return text(cells()[index.row()], index.column());
    case numberRole:
        return number(cells()[index.row()], index.column());
    case Qt::TextAlignmentRole:
        return outlierColumnAlignment(index.column());
    default:
        return {};
    }
}

QVariant OutlierModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation == Qt::Horizontal && role == Qt::TextAlignmentRole)
        return outlierColumnAlignment(section);
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    const QString axis = m_solution ? channelText(m_solution->batch().axisChannel) : QString();
    return QStringList{"page", axis, "experiment", "score", "kind"}.value(section);
}

} // namespace pagefit
