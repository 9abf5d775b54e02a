#include "ui/panels/points_panel.h"

#include "ui/panels/statement_row.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QHeaderView>
#include <QStandardItemModel>
#include <QTableView>

namespace pagefit {
namespace {

QList<QStandardItem*> rowOfVisit(const Visit& visit)
{
    QStringList lines{toQString(visit.origin) +
                      (visit.rows > 0 ? ", " + countText(visit.rows, "experiment") : "")};
    for (const Finding& finding : visit.findings)
        lines.append(toQString(finding.headline + ' ' + finding.message));
    const Tone tone = !visit.isSound() ? statementOf(visit.findings.front()).tone
                      : visit.rows > 0 ? Tone::Good
                                       : Tone::Note;
    QList row{new QStandardItem(toneIcon(tone), toQString(visit.name)),
              new QStandardItem(visit.rows > 0 ? percentText(visit.residual) : QString())};
    for (QStandardItem* item : row)
        item->setToolTip(plainToolTip(lines.join('\n')));
    return row;
}

} // namespace

PointsPanel::PointsPanel(Document& document)
{
    auto* model = new QStandardItemModel(this);
    QTableView* table = plainTable("points");
    table->setModel(model);
    table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    model->setHorizontalHeaderLabels({"Point", "Residual"});
    model->horizontalHeaderItem(1)->setToolTip("The median over the excited lines");
    table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
    table->horizontalHeader()->setDefaultSectionSize(11 * fontMetrics().horizontalAdvance('0'));
    setLayout(columnOf({table}, 0, QMargins()));

    connect(&document, &Document::datasetChanged, this, [&document, model, table] {
        table->selectionModel()->reset();
        model->setRowCount(0);
        for (const Visit& visit : document.dataset()->input.visits)
            model->appendRow(rowOfVisit(visit));
    });
    connect(table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this, &document](const QItemSelection& chosen) {
                if (!chosen.isEmpty())
                    Q_EMIT visitChosen(document.dataset()->input.visits.at(chosen.first().top()));
            });
}

} // namespace pagefit
