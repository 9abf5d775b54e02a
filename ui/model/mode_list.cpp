#include "ui/model/mode_list.h"

#include "io/results/contents/summary.h"
#include "ui/style/text.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

#include <QCheckBox>
#include <QHeaderView>
#include <QScrollBar>
#include <QShortcut>
#include <QStandardItemModel>
#include <QTableView>

namespace pagefit {
namespace {

enum ModeColumn { ModeFrequency, ModeDamping, ModeRemark, ModeCross };

} // namespace

ModeList::ModeList()
    : m_modes(new QStandardItemModel(0, ModeCross + 1, this)), m_table(plainTable("modes")),
      m_unfolded(new QCheckBox)
{
    m_modes->setHorizontalHeaderLabels({"Frequency (Hz)", "Damping (%)", "", ""});
    m_table->setModel(m_modes);
    m_table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    m_table->setWordWrap(true);
    m_table->setIconSize({12, 12});
    m_table->verticalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    QHeaderView* header = m_table->horizontalHeader();
    header->setStretchLastSection(false);
    header->setDefaultAlignment(Qt::AlignLeft);
    header->setMinimumSectionSize(1);
    header->setSectionResizeMode(QHeaderView::Fixed);
    header->setSectionResizeMode(ModeRemark, QHeaderView::Stretch);
    header->resizeSection(ModeCross, 22);
    setLayout(columnOf({{m_table, 1}, m_unfolded}, 4, QMargins()));

    connect(m_table, &QTableView::clicked, this, [this](const QModelIndex& cell) {
        if (cell.column() == ModeCross)
            Q_EMIT deleteClicked(cell.row());
        else
            Q_EMIT chosen(cell.row());
    });
    m_unfolded->setObjectName("unfolded");
    m_unfolded->setToolTip("They stand for a delay, a rigid body, the calibration or modes beyond the band");
    connect(m_unfolded, &QCheckBox::toggled, this, &ModeList::fold);
    const auto deleteSelected = [this] {
        if (m_table->selectionModel()->hasSelection())
            Q_EMIT deleteClicked(m_table->currentIndex().row());
    };
    new QShortcut(QKeySequence::Delete, m_table, deleteSelected, Qt::WidgetShortcut);
}

void ModeList::showModel(const Model* model, std::span<const Whirl> whirls)
{
    m_modes->setRowCount(0);
    m_physical.clear();
    const std::string folded = model != nullptr ? foldedModesText(*model) : "";
    m_unfolded->setText(toQString("Show " + folded));
    m_unfolded->setVisible(!folded.empty());
    if (model == nullptr)
        return;
    const std::vector<std::vector<std::string>> rows = modeTable(*model, true, whirls);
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
        m_physical.push_back(model->modes[mode - 1].isPhysical());
    }
    fold();
}

void ModeList::fold()
{
    for (int row = 0; row < m_modes->rowCount(); ++row)
        m_table->setRowHidden(row, !m_physical[row] && !m_unfolded->isChecked());
    fitColumns();
}

/// Only a remark with several phrases may wrap, and it needs room for the longest.
void ModeList::fitColumns()
{
    constexpr int padding = 12;
    int total = m_table->columnWidth(ModeCross) + m_table->verticalScrollBar()->sizeHint().width() +
                2 * m_table->frameWidth();
    for (const int column : {ModeFrequency, ModeDamping, ModeRemark}) {
        QStringList texts{m_modes->horizontalHeaderItem(column)->text()};
        for (int row = 0; row < m_modes->rowCount(); ++row)
            if (const QString text = m_modes->item(row, column)->text(); !m_table->isRowHidden(row))
                texts +=
                    column == ModeRemark ? QString(text).replace(", ", ",\n").split('\n') : QStringList(text);
        int width = 0;
        for (const QString& text : texts)
            width = std::max(width, fontMetrics().horizontalAdvance(text));
        if (column != ModeRemark)
            m_table->setColumnWidth(column, width + padding);
        total += width + padding;
    }
    m_table->setMinimumWidth(total);
}

} // namespace pagefit
