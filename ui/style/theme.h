#pragma once

#include <QColor>
#include <QIcon>

#include <array>

namespace pagefit {

/// Every colour of the window. The series colours stay apart under the common kinds of colour blindness.
struct Theme {
    bool dark = false;
    QColor window;  ///< behind panels
    QColor surface; ///< behind plots and lists
    QColor border;
    QColor grid;
    QColor text;
    QColor mutedText;
    QColor accent; ///< the selection, and the main button
    QColor good;
    QColor caution;
    QColor bad;
    QColor outlier;
    QColor greyed; ///< unexcited pages and rows left out
    QColor nonFinite;
    std::array<QColor, 7> seriesColours;
    std::array<QColor, 5> heat; ///< for maps, from what may fade away to what must stand out

    [[nodiscard]] QColor series(std::size_t index) const
    {
        return seriesColours[index % seriesColours.size()];
    }
};

[[nodiscard]] const Theme& lightTheme();
[[nodiscard]] const Theme& darkTheme();
[[nodiscard]] const Theme& currentTheme();

/// Restyles the whole application. Every widget then gets a QEvent::StyleChange.
/// The style sheet knows the property "role": "primary" or "small" on buttons, and "heading", "muted" or
/// "error" on labels.
void applyTheme(const Theme& theme);

[[nodiscard]] QColor withAlpha(QColor colour, double alpha);

/// resources/icons/NAME.svg, in a colour of whichever theme is current when it is painted.
[[nodiscard]] QIcon themedIcon(const QString& name, QColor Theme::*colour = &Theme::text);

} // namespace pagefit
