#pragma once

#include "io/files/paths.h"
#include "io/source/array_names.h"
#include "ui/document/job_runner.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QHeaderView>
#include <QTableView>

/// What the two forms of the import dialog share.
namespace pagefit {

[[nodiscard]] inline QTableView* tickTable(const QString& name, QAbstractItemModel* model, int lineHeight)
{
    QTableView* table = plainTable(name);
    table->setModel(model);
    table->setSelectionMode(QAbstractItemView::NoSelection);
    table->verticalHeader()->setDefaultSectionSize(lineHeight);
    table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    return table;
}

/// The last column takes the room that is left.
inline void fitColumns(QTableView& table)
{
    const int line = table.fontMetrics().height();
    for (int column = 0; column + 1 < table.model()->columnCount(); ++column) {
        table.resizeColumnToContents(column);
        table.setColumnWidth(column, std::min(table.columnWidth(column) + line, 16 * line));
    }
}

/// Without the name of the file, which is the dialog's title.
[[nodiscard]] inline QString problemText(const Source& source, const std::exception_ptr& failure)
{
    QString text = failureText(failure);
    std::vector<std::string> names{filesText(source)};
    std::ranges::transform(source.files, std::back_inserter(names), pathText);
    for (const std::string& name : names)
        if (const QString prefix = toQString(name + ": "); text.startsWith(prefix))
            return "Cannot import: " + text.mid(prefix.size());
    return text;
}

} // namespace pagefit
