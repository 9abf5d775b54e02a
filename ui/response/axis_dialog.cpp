#include "ui/response/dialogs.h"

#include "ui/response/range_fields.h"
#include "ui/style/text.h"
#include "ui/style/widgets.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>

namespace pagefit {

void editAxisLimits(Document& document, const ResponseSettings& settings, PlotLimits Presentation::*limits,
                    QWidget* parent)
{
    ViewState& view = document.view();
    auto* dialog = new QDialog(parent);
    dialog->setWindowTitle("Axis limits");

    auto* form = new QFormLayout;
    const auto addRange = [&](const QString& label, const char* name, const AxisLimits& typed) {
        auto* fields = new RangeFields(name, "automatic");
        fields->setLimits(typed);
        form->addRow(plainLabel(label), fields);
        return fields;
    };
    const bool zoomed = view.range() != view.fullRange();
    const std::array ranges{
        addRange(channelText(view.axis()->channel()), "pages",
                 zoomed ? AxisLimits{view.range().low, view.range().high} : AxisLimits()),
        addRange(settings.decibels ? "magnitude (dB)" : "magnitude", "magnitude", settings.magnitudeLimits),
        addRange("phase (°)", "phase", settings.phaseLimits)};
    QLabel* fault = plainLabel({}, "error");
    auto* buttons = dialogButtons(dialog, QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    dialog->setLayout(
        columnOf({form, plainLabel("An empty field follows the data.", "muted"), fault, buttons}));

    const auto pages = [&view, ranges] {
        const AxisLimits typed = *ranges[0]->limits();
        const Extent full = view.fullRange();
        return Extent{std::max(typed.low.value_or(full.low), full.low),
                      std::min(typed.high.value_or(full.high), full.high)};
    };
    for (RangeFields* fields : ranges)
        QObject::connect(fields, &RangeFields::edited, dialog, [=] {
            const bool readable = std::ranges::all_of(
                ranges, [](const RangeFields* each) { return each->limits().has_value(); });
            fault->setText(!readable                     ? RangeFields::advice
                           : pages().low >= pages().high ? "That range holds no page."
                                                         : "");
            buttons->button(QDialogButtonBox::Ok)->setEnabled(fault->text().isEmpty());
        });
    QObject::connect(dialog, &QDialog::accepted, parent,
                     [&document, &view, limits, scale = settings.scale(), ranges, pages] {
                         Presentation typed = document.analysis().view;
                         typed.*limits = {*ranges[1]->limits(), scale, *ranges[2]->limits()};
                         typed.range = pages() == view.fullRange()
                                           ? std::nullopt
                                           : std::optional(Band{pages().low, pages().high});
                         document.setPresentation(std::move(typed), "type axis limits");
                         Q_EMIT view.zoomReset();
                         view.setRange(pages());
                     });
    dialog->open();
}

} // namespace pagefit
