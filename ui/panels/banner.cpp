#include "ui/panels/banner.h"

#include "ui/panels/statement_row.h"
#include "ui/style/widgets.h"

#include <QHBoxLayout>

namespace pagefit {

Banner::Banner(Document& document)
{
    setProperty("role", "banner");
    auto* icon = new IconView(20);
    QLabel* text = wrappedLabel();
    text->setObjectName("banner");
    text->setMaximumHeight(10 * fontMetrics().lineSpacing());
    QPushButton* dismiss = smallButton("Dismiss");
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(12, 10, 12, 10);
    layout->setSpacing(10);
    layout->addWidget(icon);
    layout->addWidget(text, 1);
    layout->addWidget(dismiss);
    hide();

    const auto showAs = [this, icon, text](Tone tone) {
        return [this, icon, text, tone](const QString& message) {
            icon->setIcon(toneIcon(tone));
            text->setText(message);
            m_failure = tone == Tone::Bad;
            show();
        };
    };
    connect(&document.activity(), &Activity::failed, this, showAs(Tone::Bad));
    connect(&document.activity(), &Activity::warned, this, showAs(Tone::Caution));
    connect(&document, &Document::datasetChanged, this, &QWidget::hide);
    connect(&document, &Document::solutionChanged, this, [this] {
        if (m_failure)
            hide();
    });
    connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
}

} // namespace pagefit
