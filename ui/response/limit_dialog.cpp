#include "ui/response/dialogs.h"

#include "compute/response/bands.h"
#include "ui/document/document.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QLineEdit>
#include <QRegularExpression>

namespace pagefit {
namespace {

/// "3, 4" or "9.5 dB; 12 dB". None unless all are positive magnitudes.
std::optional<std::vector<double>> typedLimits(QString text)
{
    // "1,5" could be one limit or two.
    if (text.contains(QRegularExpression(R"(\d,\d)")))
        return std::nullopt;
    std::vector<double> limits;
    for (QString item : text.replace(';', ',').replace(u'−', '-').split(',')) {
        item = item.trimmed();
        if (item.isEmpty())
            continue;
        const bool decibels = item.endsWith("dB", Qt::CaseInsensitive);
        bool isNumber = false;
        const double number = item.chopped(decibels ? 2 : 0).toDouble(&isNumber);
        limits.push_back(decibels ? fromDecibels(number) : number);
        if (!isNumber || !(limits.back() > 0) || !std::isfinite(limits.back()))
            return std::nullopt;
    }
    return limits;
}

} // namespace

void editLimitLines(Document& document, const QString& quantity, QWidget* parent)
{
    auto* dialog = new QDialog(parent);
    dialog->setObjectName("limitDialog");
    dialog->setWindowTitle("Limit lines");

    QStringList current;
    for (const double limit : document.analysis().limitLines)
        current.append(QString::number(limit, 'g', 10));
    auto* field = new QLineEdit(current.join(", "));
    field->setObjectName("limitField");
    field->setAccessibleName("Magnitudes");
    auto* buttons = dialogButtons(dialog, QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    dialog->setLayout(columnOf(
        {plainLabel("Draw lines on the " + quantity.toLower() + " alone, at these magnitudes:"), field,
         plainLabel("Such as “3, 4” or “9.5 dB, 12 dB”. Leave it empty for none.", "muted"),
         plainLabel("Write decimals with a point, and a space after each comma.", "muted"), buttons}));

    QObject::connect(field, &QLineEdit::textChanged, buttons, [buttons](const QString& text) {
        buttons->button(QDialogButtonBox::Ok)->setEnabled(typedLimits(text).has_value());
    });
    QObject::connect(dialog, &QDialog::accepted, &document, [&document, field, quantity] {
        Analysis analysis = document.analysis();
        if (const auto limits = typedLimits(field->text()); limits && field->isModified())
            analysis.limitLines = *limits;
        analysis.limitQuantity = quantity.toStdString();
        document.change(std::move(analysis), "change limit lines");
    });
    dialog->open();
}

} // namespace pagefit
