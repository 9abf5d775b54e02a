#include "ui/panels/banner.h"

#include "ui/panels/statement_row.h"
#include "ui/style/widgets.h"

namespace pagefit {

Banner::Banner(Document& document)
{
    setProperty("role", "banner");
    auto* icon = new IconView(20);
    QLabel* text = wrappedLabel();
    text->setObjectName("banner");
    text->setMaximumHeight(10 * fontMetrics().lineSpacing());
    QPushButton* dismiss = smallButton("Dismiss");
    setLayout(rowOf({icon, {text, 1}, dismiss}, 10, QMargins(12, 10, 12, 10)));
    hide();

    const auto showAs = [this, icon, text](Tone tone, const QString& message) {
        icon->setIcon(toneIcon(tone));
        text->setText(message);
        m_failure = tone == Tone::Bad;
        show();
    };
    connect(&document.activity(), &Activity::failed, this,
            [showAs](const std::exception_ptr& failure) { showAs(Tone::Bad, failureText(failure)); });
    connect(&document.activity(), &Activity::warned, this,
            [showAs](const QString& message) { showAs(Tone::Caution, message); });
    connect(&document, &Document::datasetChanged, this, &QWidget::hide);
    connect(&document, &Document::solutionChanged, this, [this] {
        if (m_failure)
            hide();
    });
    connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
}

} // namespace pagefit
