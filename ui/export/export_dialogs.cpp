#include "ui/export/export_dialogs.h"

#include "ui/plots/plot.h"
#include "ui/style/widgets.h"

#include <QCheckBox>
#include <QDialog>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTimer>

namespace pagefit {
namespace {

void showPreview(QLabel& preview, Plot& plot, const PictureStyle& style)
{
    if (!plot.hasData())
        return;
    const double pixelsPerCm = std::min(preview.width() / style.widthCm, preview.height() / style.heightCm);
    QImage image = pictureImage(plot, style, 2.54 * pixelsPerCm * preview.devicePixelRatioF());
    image.setDevicePixelRatio(preview.devicePixelRatioF());
    preview.setPixmap(QPixmap::fromImage(image));
}

} // namespace

void askPictureStyle(QWidget* parent, Plot& plot, const PictureStyle& style,
                     const std::function<void(const PictureStyle&, PictureUse)>& chosen)
{
    auto* dialog = new QDialog(parent);
    dialog->setWindowTitle("Export picture");
    // The pause keeps typing quick.
    auto* pause = new QTimer(dialog);
    pause->setSingleShot(true);
    pause->setInterval(120);
    const auto sizeBox = [pause](const char* name, double value, double least, double most,
                                 const char* unit) {
        auto* box = new QDoubleSpinBox;
        box->setObjectName(name);
        box->setRange(least, most);
        box->setDecimals(1);
        box->setSuffix(unit);
        box->setValue(value);
        QObject::connect(box, &QDoubleSpinBox::valueChanged, pause, qOverload<>(&QTimer::start));
        return box;
    };
    auto* title = new QLineEdit(style.title);
    title->setObjectName("title");
    title->setPlaceholderText("No title");
    QDoubleSpinBox* width = sizeBox("width", style.widthCm, 4, 60, " cm");
    QDoubleSpinBox* height = sizeBox("height", style.heightCm, 3, 60, " cm");
    QDoubleSpinBox* typeSize = sizeBox("typeSize", style.typePoints, 5, 24, " pt");
    auto* preview = new QLabel;
    preview->setAlignment(Qt::AlignCenter);
    preview->setFixedSize(660, 420);
    QPushButton* copy = namedButton("&Copy", "copy");
    QPushButton* save = namedButton("&Save as PNG, PDF or SVG…", "save", "primary");
    QDialogButtonBox* buttons = dialogButtons(dialog, QDialogButtonBox::Cancel, {copy, save});

    QBoxLayout* sizes = rowOf({width});
    for (const auto& [text, box] : {std::pair{"&Height", height}, std::pair{"T&ype size", typeSize}}) {
        auto* label = new QLabel(text);
        label->setBuddy(box);
        sizes->addSpacing(12);
        sizes->addWidget(label);
        sizes->addWidget(box);
    }
    sizes->addStretch();
    auto* widthLabel = new QLabel("&Width");
    widthLabel->setBuddy(width);

    auto* form = new QFormLayout(dialog);
    form->setSizeConstraint(QLayout::SetFixedSize);
    form->addRow("&Title", title);
    form->addRow(widthLabel, sizes);
    form->addRow(preview);
    form->addRow(buttons);
    save->setDefault(true);

    const auto typed = [=] {
        return PictureStyle{title->text(), width->value(), height->value(), typeSize->value()};
    };
    QObject::connect(title, &QLineEdit::textChanged, pause, qOverload<>(&QTimer::start));
    QObject::connect(pause, &QTimer::timeout, &plot, [=, &plot] { showPreview(*preview, plot, typed()); });
    for (const auto& [button, use] : {std::pair{copy, PictureUse::Copy}, std::pair{save, PictureUse::Save}})
        QObject::connect(button, &QPushButton::clicked, &plot, [=, use = use] {
            dialog->accept();
            chosen(typed(), use);
        });
    showPreview(*preview, plot, typed());
    dialog->open();
}

void askReportChoices(QWidget* parent, const ReportChoices& choices, bool offerModes,
                      const std::function<void(const ReportChoices&)>& chosen)
{
    auto* dialog = new QDialog(parent);
    dialog->setWindowTitle("Report");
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
    auto* limit = new QLineEdit(choices.peakLimit.value_or(QString()), dialog);
    limit->setObjectName("reportLimit");
    limit->setPlaceholderText("Your limit on each axis's sensitivity peak, such as 3, for pass or fail");
    limit->setValidator(
        new QRegularExpressionValidator(QRegularExpression(R"(([1-9]\d{0,3}(\.\d*)?)?)"), limit));
    limit->setVisible(choices.peakLimit.has_value());
    if (choices.peakLimit)
        form->addRow("&Limit", limit);
    form->addRow(QString(), modes);
    auto* buttons = dialogButtons(dialog, QDialogButtonBox::Save | QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Save)->setText("Save…");
    buttons->button(QDialogButtonBox::Save)->setObjectName("saveReport");
    dialog->setLayout(columnOf({form, buttons}));
    title->setFocus();
    title->selectAll();
    QWidget::setTabOrder(notes, limit);

    QObject::connect(dialog, &QDialog::accepted, parent, [=] {
        chosen({title->text(), notes->toPlainText(), modes->isChecked(), limit->text()});
    });
    dialog->open();
}

} // namespace pagefit
