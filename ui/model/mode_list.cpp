#include "ui/model/mode_list.h"

#include "io/results/contents/summary.h"
#include "ui/style/text.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

#include <QHeaderView>
#include <QShortcut>
#include <QStandardItemModel>
#include <QTableView>

namespace pagefit {
namespace {

enum ModeColumn { ModeFrequency, ModeDamping, ModeRemark, ModeCross };

} // namespace

ModeList::ModeList() : m_modes(new QStandardItemModel(0, ModeCross + 1, this))
{
    m_modes->setHorizontalHeaderLabels({"Frequency (Hz)", "Damping (%)", "", ""});
    QTableView* table = plainTable("modes");
    table->setModel(m_modes);
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table->setWordWrap(true);
    table->setIconSize({12, 12});
    table->verticalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    QHeaderView* header = table->horizontalHeader();
    header->setStretchLastSection(false);
    header->setDefaultAlignment(Qt::AlignLeft);
    header->setMinimumSectionSize(1);
    header->setSectionResizeMode(QHeaderView::Fixed);
    header->setSectionResizeMode(ModeRemark, QHeaderView::Stretch);
    header->resizeSection(ModeCross, 22);
    setLayout(columnOf({table}, 0, QMargins()));

    connect(table, &QTableView::clicked, this, [this](const QModelIndex& cell) {
        if (cell.column() == ModeCross)
            Q_EMIT deleteClicked(cell.row());
        else
            Q_EMIT chosen(cell.row());
    });
    const auto deleteSelected = [this, table] {
        if (table->selectionModel()->hasSelection())
            Q_EMIT deleteClicked(table->currentIndex().row());
    };
    new QShortcut(QKeySequence::Delete, table, deleteSelected, Qt::WidgetShortcut);
}

void ModeList::showModel(const Model* model)
{
    m_modes->setRowCount(0);
    if (model == nullptr)
        return;
    const std::vector<std::vector<std::string>> rows = modeTable(*model);
    for (std::size_t mode = 1; mode < rows.size(); ++mode) {
        QList<QStandardItem*> cells;
        for (const std::string& text : std::span(rows[mode]).subspan(1))
            cells.append(new QStandardItem(toQString(text).replace('-', "−")));
        cells[ModeFrequency]->setToolTip("With its 95% interval");
        cells[ModeDamping]->setToolTip("With its 95% interval");
        cells.append(new QStandardItem(themedIcon("close", &Theme::mutedText), {}));
        cells[ModeCross]->setToolTip("Delete this pole, and refit (Del)");
        cells[ModeCross]->setAccessibleText("Delete");
        m_modes->appendRow(cells);
    }
    // Sized by their contents, these columns would wrap too, which only the remark may.
    auto* table = findChild<QTableView*>();
    for (const int column : {ModeFrequency, ModeDamping}) {
        int width = fontMetrics().horizontalAdvance(m_modes->horizontalHeaderItem(column)->text());
        for (int row = 0; row < m_modes->rowCount(); ++row)
            width = std::max(width, fontMetrics().horizontalAdvance(m_modes->item(row, column)->text()));
        table->setColumnWidth(column, width + 12);
    }
}

} // namespace pagefit
