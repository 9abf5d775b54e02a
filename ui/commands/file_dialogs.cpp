#include "ui/commands/file_dialogs.h"

#include <QFileDialog>

namespace pagefit {
namespace {

QFileDialog* makeFileDialog(QWidget* parent, const QString& title, const QStringList& filters,
                            const std::function<void(const QStringList&)>& chosen)
{
    auto* dialog = new QFileDialog(parent, title, dialogFolder());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setNameFilters(filters);
    QObject::connect(dialog, &QFileDialog::accepted, parent, [dialog, chosen] {
        dialogFolder() = QFileInfo(dialog->selectedFiles().value(0)).path();
        chosen(dialog->selectedFiles());
    });
    return dialog;
}

QString suffixOfFilter(const QString& filter)
{
    return filter.section("(*.", 1).section(' ', 0, 0).remove(')');
}

} // namespace

QStringList measurementFilters()
{
    return {"Measurements and analyses (*.mat *.npz *.npy *.h5 *.hdf5 *.csv *.tsv *.txt *.dat *.wav *.uff "
            "*.unv *.tdms *.lvm *.xlsx *.nc *.s?p *.ts *.dta *.mpt *.z *.frd *.zma *.pagefit)",
            "All files (*)"};
}

void askForFiles(QWidget* parent, const QString& title, const QStringList& filters,
                 const std::function<void(const QStringList&)>& chosen)
{
    QFileDialog* dialog = makeFileDialog(parent, title, filters, chosen);
    dialog->setFileMode(filters.isEmpty() ? QFileDialog::Directory : QFileDialog::ExistingFiles);
    dialog->open();
}

void askWhereToSave(QWidget* parent, const QString& title, const QString& suggestedName,
                    const QStringList& filters, const std::function<void(const QString&)>& chosen)
{
    QFileDialog* dialog =
        makeFileDialog(parent, title, filters, [chosen](const QStringList& paths) { chosen(paths.front()); });
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(suffixOfFilter(filters.front()));
    dialog->selectFile(suggestedName);
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog,
                     [dialog](const QString& filter) { dialog->setDefaultSuffix(suffixOfFilter(filter)); });
    dialog->open();
}

QString& dialogFolder()
{
    static QString folder;
    return folder;
}

} // namespace pagefit
