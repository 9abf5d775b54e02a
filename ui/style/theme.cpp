#include "ui/style/theme.h"

#include <QApplication>
#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QSvgRenderer>

namespace pagefit {
namespace {

const Theme* appliedTheme = nullptr;

QPalette paletteOf(const Theme& theme)
{
    QPalette palette(theme.dark ? theme.grid : theme.surface, theme.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, theme.text);
        palette.setColor(QPalette::Disabled, role, withAlpha(theme.mutedText, 0.6));
    }
    palette.setColor(QPalette::Base, theme.surface);
    palette.setColor(QPalette::AlternateBase, theme.window);
    palette.setColor(QPalette::PlaceholderText, theme.mutedText);
    palette.setColor(QPalette::Highlight, theme.accent);
    palette.setColor(QPalette::HighlightedText, theme.surface);
    palette.setColor(QPalette::Link, theme.accent);
    return palette;
}

QString styleSheetOf(const Theme& theme)
{
    QFile file(":/window.qss");
    file.open(QIODevice::ReadOnly);
    QString sheet = QString::fromUtf8(file.readAll());
    const std::pair<const char*, QColor> colours[] = {
        {"@window", theme.window},
        {"@surface", theme.surface},
        {"@border", theme.border},
        {"@text", theme.text},
        {"@muted", theme.mutedText},
        {"@accent", theme.accent},
        {"@bad", theme.bad},
        {"@hover", withAlpha(theme.text, 0.07)},
        {"@chosen", withAlpha(theme.accent, 0.18)},
        {"@bright", theme.accent.lighter(112)},
    };
    for (const auto& [name, colour] : colours)
        sheet.replace(name, colour.name(QColor::HexArgb));
    return sheet;
}

class ThemedIconEngine : public QIconEngine {
public:
    ThemedIconEngine(const QString& name, QColor Theme::*colour) : m_colour(colour)
    {
        QFile file(":/icons/" + name + ".svg");
        file.open(QIODevice::ReadOnly);
        m_svg = file.readAll();
    }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override
    {
        const Theme& theme = currentTheme();
        const QColor colour = mode == QIcon::Disabled ? theme.greyed : theme.*m_colour;
        QSvgRenderer(QByteArray(m_svg).replace("currentColor", colour.name().toLatin1()))
            .render(painter, rect);
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override
    {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

    [[nodiscard]] QIconEngine* clone() const override { return new ThemedIconEngine(*this); }

private:
    QByteArray m_svg;
    QColor Theme::*m_colour;
};

} // namespace

// The series colours are those of Okabe and Ito, less the vermilion that marks outliers.
const Theme& lightTheme()
{
    static const Theme theme{
        .dark = false,
        .window = 0xf3f5f7,
        .surface = 0xffffff,
        .border = 0xd3d9df,
        .grid = 0xe9edf0,
        .text = 0x1c252e,
        .mutedText = 0x5c6874,
        .accent = 0x0067a5,
        .good = 0x00805d,
        .caution = 0xb26b00,
        .bad = 0xc0341d,
        .outlier = 0xd54300,
        .greyed = 0xb9c0c7,
        .nonFinite = 0xe020c8,
        .seriesColours = {0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0x3b3b3b, 0xa89c00},
        .heat = {0xfbfdf4, 0xd3eccb, 0x5dbfc0, 0x2364aa, 0x0a1650},
    };
    return theme;
}

const Theme& darkTheme()
{
    static const Theme theme{
        .dark = true,
        .window = 0x23282f,
        .surface = 0x181c21,
        .border = 0x3b434d,
        .grid = 0x2a3038,
        .text = 0xe4e8ec,
        .mutedText = 0x9aa6b2,
        .accent = 0x5fb2ea,
        .good = 0x3fc79a,
        .caution = 0xf0b13c,
        .bad = 0xff7a66,
        .outlier = 0xff7438,
        .greyed = 0x59626c,
        .nonFinite = 0xf25ce0,
        .seriesColours = {0x56b4e9, 0xe69f00, 0x1fbf92, 0xdb8fba, 0x5a7fe0, 0xdddddd, 0xf0e442},
        .heat = {0x191d27, 0x27395c, 0x25808e, 0x62c96b, 0xfdf060},
    };
    return theme;
}

const Theme& currentTheme()
{
    return appliedTheme != nullptr ? *appliedTheme : lightTheme();
}

void applyTheme(const Theme& theme)
{
    if (appliedTheme == &theme)
        return;
    if (appliedTheme == nullptr)
        QApplication::setStyle("Fusion");
    appliedTheme = &theme;
    QApplication::setPalette(paletteOf(theme));
    qApp->setStyleSheet(styleSheetOf(theme));
}

QColor withAlpha(QColor colour, double alpha)
{
    colour.setAlphaF(static_cast<float>(alpha));
    return colour;
}

QIcon themedIcon(const QString& name, QColor Theme::*colour)
{
    return QIcon(new ThemedIconEngine(name, colour));
}

} // namespace pagefit
