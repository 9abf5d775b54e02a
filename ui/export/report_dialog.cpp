#include "ui/export/report_dialog.h"

#include "ui/style/widgets.h"

#include <QCheckBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>

namespace pagefit {

void askReportChoices(QWidget* parent, const ReportChoices& choices, bool offerModes,
                      const std::function<void(const ReportChoices&)>& chosen)
{
    auto* dialog = new QDialog(parent);
    dialog->setWindowTitle("Report");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    auto* title = new QLineEdit(choices.title);
    title->setObjectName("reportTitle");
    title->setMinimumWidth(60 * title->fontMetrics().horizontalAdvance('0'));
    auto* notes = new QPlainTextEdit(choices.notes);
    notes->setObjectName("reportNotes");
    notes->setPlaceholderText("The machine, its sensors, the conditions, who measured and when");
    notes->setTabChangesFocus(true);
    auto* modes = new QCheckBox("Include the modes and the model");
    modes->setObjectName("reportModes");
    modes->setChecked(offerModes && choices.modes);
    modes->setEnabled(offerModes);
    auto* form = new QFormLayout;
    form->addRow("&Title", title);
    form->addRow("&Notes", notes);
    form->addRow(QString(), modes);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Save)->setText("Save…");
    buttons->button(QDialogButtonBox::Save)->setObjectName("saveReport");
    dialog->setLayout(columnOf({form, buttons}));
    title->selectAll();

    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(dialog, &QDialog::accepted, parent, [=] {
        chosen({title->text(), notes->toPlainText(), modes->isChecked()});
    });
    dialog->open();
}

} // namespace pagefit
