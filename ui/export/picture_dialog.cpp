#include "ui/export/picture_dialog.h"

#include "ui/plots/plot.h"
#include "ui/style/widgets.h"

#include <QDialogButtonBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLineEdit>

namespace pagefit {

PictureDialog::PictureDialog(Plot& plot, const PictureStyle& style, QWidget* parent)
    : QDialog(parent), m_plot(&plot), m_title(new QLineEdit(style.title)),
      m_width(makeSizeBox("width", style.widthCm, 4, 60, " cm")),
      m_height(makeSizeBox("height", style.heightCm, 3, 60, " cm")),
      m_typeSize(makeSizeBox("typeSize", style.typePoints, 5, 24, " pt")), m_preview(new QLabel)
{
    setWindowTitle("Export picture");
    m_title->setObjectName("title");
    m_title->setPlaceholderText("No title");
    m_preview->setAlignment(Qt::AlignCenter);
    m_preview->setFixedSize(660, 420);

    QBoxLayout* sizes = rowOf({m_width});
    for (const auto& [text, box] : {std::pair{"&Height", m_height}, std::pair{"T&ype size", m_typeSize}}) {
        auto* label = new QLabel(text);
        label->setBuddy(box);
        sizes->addSpacing(12);
        sizes->addWidget(label);
        sizes->addWidget(box);
    }
    sizes->addStretch();
    auto* widthLabel = new QLabel("&Width");
    widthLabel->setBuddy(m_width);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* copy = namedButton("&Copy", "copy");
    QPushButton* save = namedButton("&Save as PNG, PDF or SVG…", "save", "primary");
    buttons->addButton(copy, QDialogButtonBox::ActionRole);
    buttons->addButton(save, QDialogButtonBox::ActionRole);
    save->setDefault(true);

    auto* form = new QFormLayout(this);
    form->setSizeConstraint(QLayout::SetFixedSize);
    form->addRow("&Title", m_title);
    form->addRow(widthLabel, sizes);
    form->addRow(m_preview);
    form->addRow(buttons);

    m_pause.setSingleShot(true);
    m_pause.setInterval(120);
    connect(&m_pause, &QTimer::timeout, this, &PictureDialog::showPreview);
    connect(m_title, &QLineEdit::textChanged, &m_pause, qOverload<>(&QTimer::start));
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(copy, &QPushButton::clicked, this, &PictureDialog::copyRequested);
    connect(save, &QPushButton::clicked, this, &PictureDialog::saveRequested);
    showPreview();
}

QDoubleSpinBox* PictureDialog::makeSizeBox(const char* name, double value, double least, double most,
                                           const QString& unit)
{
    auto* box = new QDoubleSpinBox;
    box->setObjectName(name);
    box->setRange(least, most);
    box->setDecimals(1);
    box->setSuffix(unit);
    box->setValue(value);
    connect(box, &QDoubleSpinBox::valueChanged, &m_pause, qOverload<>(&QTimer::start));
    return box;
}

PictureStyle PictureDialog::pictureStyle() const
{
    return {m_title->text(), m_width->value(), m_height->value(), m_typeSize->value()};
}

void PictureDialog::showPreview()
{
    if (!m_plot || !m_plot->hasData())
        return;
    const PictureStyle chosen = pictureStyle();
    const double pixelsPerCm =
        std::min(m_preview->width() / chosen.widthCm, m_preview->height() / chosen.heightCm);
    QImage image = pictureImage(*m_plot, chosen, 2.54 * pixelsPerCm * devicePixelRatioF());
    image.setDevicePixelRatio(devicePixelRatioF());
    m_preview->setPixmap(QPixmap::fromImage(image));
}

} // namespace pagefit
