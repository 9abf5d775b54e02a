#include "ui/outliers/outlier_list.h"

#include "ui/outliers/outlier_model.h"
#include "ui/reduce/neighbouring_outlier.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QCheckBox>
#include <QHeaderView>
#include <QSortFilterProxyModel>
#include <QTableView>

namespace pagefit {

OutlierList::OutlierList(Document& document)
    : m_document(document), m_model(new OutlierModel(document, this)),
      m_sorted(new QSortFilterProxyModel(this)), m_table(plainTable("outliers")),
      m_count(new ElidedLabel({}, "heading")), m_isolatedOnly(new QCheckBox("Isolated only"))
{
    setProperty("role", "surface");
    hide();
    setUpTable();
    m_isolatedOnly->setObjectName("isolatedOnly");
    m_isolatedOnly->setToolTip("Hide the outliers of suspect experiments");
    QPushButton* previous = smallButton("Previous", "The outlier before this one on the axis (Shift+N)");
    QPushButton* next = smallButton("Next", "The outlier after this one on the axis (N)");
    setLayout(columnOf({rowOf({{m_count, 1}, m_isolatedOnly, previous, next}), m_table}, 2,
                       QMargins(12, 2, 12, 4)));

    connect(previous, &QPushButton::clicked, this, [this] { stepOutlier(m_document, false); });
    connect(next, &QPushButton::clicked, this, [this] { stepOutlier(m_document, true); });
    connect(m_isolatedOnly, &QCheckBox::toggled, this, &OutlierList::filter);
    connect(&document, &Document::solutionChanged, this, &OutlierList::describeSolution);
    connect(&document.view(), &ViewState::selectionChanged, this, &OutlierList::followSelection);
}

void OutlierList::setUpTable()
{
    m_sorted->setSourceModel(m_model);
    m_sorted->setSortRole(OutlierModel::numberRole);
    m_sorted->setFilterRole(OutlierModel::numberRole);
    m_sorted->setFilterKeyColumn(OutlierModel::KindColumn);
    m_table->setModel(m_sorted);
    m_table->horizontalHeader()->setDefaultSectionSize(16 * fontMetrics().horizontalAdvance('0'));
    m_table->sortByColumn(OutlierModel::ScoreColumn, Qt::DescendingOrder);
    m_table->setSortingEnabled(true);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& chosen) {
                if (chosen.isEmpty())
                    return;
                const Cell cell = m_model->cells()[m_sorted->mapToSource(chosen.first().topLeft()).row()];
                m_document.view().inspect(cell.page, cell.row);
            });
}

void OutlierList::describeSolution()
{
    const auto& solution = m_document.solution();
    setVisible(solution && solution->fit->summary.marked.count > 0);
    if (isHidden())
        return;
    const MarkedCells& marked = solution->fit->summary.marked;
    m_count->setText(countText(marked.count, "outlier") +
                     (solution->fit->summary.counts.unexcited > 0 ? " on excited pages" : "") +
                     (marked.worst.size() < marked.count ? ", of which these are the worst" : ""));
    m_table->setColumnHidden(OutlierModel::AxisColumn, !solution->batch().hasAxis);
    m_isolatedOnly->setVisible(marked.strays > 0 && marked.strays < marked.count);
    filter();
}

void OutlierList::filter()
{
    {
        // A table that loses its selected line would select a neighbour.
        const QSignalBlocker quiet(m_table->selectionModel());
        m_table->selectionModel()->clear();
    }
    m_sorted->setFilterFixedString(!m_isolatedOnly->isHidden() && m_isolatedOnly->isChecked() ? "0" : "");
    followSelection();
}

void OutlierList::followSelection()
{
    const ViewState& view = m_document.view();
    const std::span<const Cell> cells = m_model->cells();
    const auto found =
        view.page() && view.row() ? std::ranges::find(cells, Cell{*view.page(), *view.row()}) : cells.end();
    const QModelIndex line =
        m_sorted->mapFromSource(m_model->index(static_cast<int>(found - cells.begin()), 0));
    if (line.isValid())
        m_table->setCurrentIndex(line);
    else
        m_table->clearSelection();
}

void stepOutlier(Document& document, bool forwards)
{
    const Solution& solution = *document.solution();
    ViewState& view = document.view();
    std::optional<Cell> from;
    if (view.page())
        from = {*view.page(), view.row().value_or(forwards ? solution.fit->shape.rows - 1 : 0)};
    const bool straysOnly =
        solution.fit->summary.marked.strays > 0 && !(view.row() && isSuspectRow(*solution.fit, *view.row()));
    if (const auto cell = neighbouringOutlier(*solution.fit, *view.axis(), from, forwards, straysOnly))
        view.inspect(cell->page, cell->row);
    else
        Q_EMIT document.activity().announced("There is no outlier to go to.");
}

} // namespace pagefit
