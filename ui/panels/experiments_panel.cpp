#include "ui/panels/experiments_panel.h"

#include "ui/panels/experiment_model.h"
#include "ui/style/text.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTableView>

#include <cmath>

namespace pagefit {
namespace {

class ScoreBarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::paint(painter, option, index);
        const Theme& theme = currentTheme();
        const int digit = option.fontMetrics.horizontalAdvance('0');
        const auto digits = static_cast<int>(QString::number(index.model()->rowCount()).size());
        const QRect room = option.rect.adjusted(36 + digits * digit, 0, -8, 0);
        const double score = index.data(ExperimentModel::ScoreRole).toDouble();
        const bool suspect = index.data(ExperimentModel::SuspectRole).toBool();
        painter->save();
        painter->setPen(suspect ? theme.outlier : theme.mutedText);
        if (index.data(Qt::CheckStateRole).toInt() == Qt::Unchecked) {
            painter->drawText(room, Qt::AlignVCenter, "excluded");
        } else if (!std::isnan(score)) {
            painter->drawText(room, Qt::AlignVCenter | Qt::AlignRight,
                              score < 10 ? QString::number(score, 'f', 1) : numberText(score, 2));
            const double length =
                index.data(ExperimentModel::BarRole).toDouble() * (room.width() - 4 * digit);
            painter->setRenderHint(QPainter::Antialiasing);
            painter->setPen(Qt::NoPen);
            painter->setBrush(suspect ? theme.outlier : withAlpha(theme.accent, 0.45));
            painter->drawRoundedRect(QRectF(room.left(), room.center().y() - 2, std::max(length, 2.0), 6), 2,
                                     2);
        }
        painter->restore();
    }
};

QTableView* makeExperimentTable(Document& document)
{
    QTableView* table = plainTable("experiments");
    table->setModel(new ExperimentModel(document, table));
    table->setItemDelegate(new ScoreBarDelegate(table));
    table->horizontalHeader()->hide();

    ViewState* view = &document.view();
    QObject::connect(table->selectionModel(), &QItemSelectionModel::selectionChanged, view,
                     [view](const QItemSelection& chosen) {
                         if (!chosen.isEmpty())
                             view->selectRow(chosen.first().top());
                     });
    QObject::connect(view, &ViewState::selectionChanged, table, [view, table] {
        if (view->row())
            table->setCurrentIndex(table->model()->index(static_cast<int>(*view->row()), 0));
        else
            table->clearSelection();
    });
    return table;
}

} // namespace

ExperimentsPanel::ExperimentsPanel(Document& document)
{
    QLabel* used = new ElidedLabel({}, "muted");
    QPushButton* includeAll = smallButton("Use all", "Put the excluded experiments back into the fit");
    used->setMinimumHeight(fontMetrics().height() + 8);
    setLayout(
        columnOf({rowOf({{used, 1}, includeAll}, -1, QMargins(10, 0, 10, 0)), makeExperimentTable(document)},
                 4, QMargins()));

    connect(includeAll, &QPushButton::clicked, &document, [&document] {
        const std::set<std::size_t>& excluded = document.analysis().options.excludedRows;
        document.setRowsExcluded({excluded.begin(), excluded.end()}, false);
    });
    connect(&document, &Document::analysisChanged, this, [&document, used, includeAll] {
        const std::size_t excluded = document.analysis().options.excludedRows.size();
        const bool none = document.dataset() && !document.dataset()->hasExperiments();
        used->setText(none            ? "A finished response has none"
                      : excluded == 0 ? "Median score of each"
                                      : countText(excluded) + " excluded");
        includeAll->setVisible(excluded > 0);
    });
}

} // namespace pagefit
