#pragma once

#include <QStringList>

#include <functional>

class QWidget;

/// File dialogs that do not block, and start in the folder that was used last.
namespace pagefit {

/// The formats that pagefit reads, as filters of a dialog.
[[nodiscard]] QStringList measurementFilters();

/// With no filters it asks for a folder.
void askForFiles(QWidget* parent, const QString& title, const QStringList& filters,
                 const std::function<void(const QStringList& paths)>& chosen);

/// A filter is like "CSV (*.csv)". A name typed without an extension gets that of the filter in use.
void askWhereToSave(QWidget* parent, const QString& title, const QString& suggestedName,
                    const QStringList& filters, const std::function<void(const QString& path)>& chosen);

[[nodiscard]] QString& dialogFolder();

} // namespace pagefit
