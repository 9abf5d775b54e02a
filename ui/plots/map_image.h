#pragma once

#include "ui/document/snapshots.h"
#include "ui/plots/painted.h"
#include "ui/style/theme.h"

namespace pagefit {

/// Turns the values of a map into colours, on a logarithmic scale.
class MapColours {
public:
    MapColours(const Theme& theme, Extent scale, double strength);

    /// From 0 to 1 along the scale.
    [[nodiscard]] double fraction(double value) const;
    [[nodiscard]] QRgb of(float value, bool greyed) const;
    [[nodiscard]] QColor mark(bool greyed) const { return greyed ? m_theme->mutedText : m_theme->outlier; }
    /// One pixel wide, with the top of the scale on top.
    [[nodiscard]] QImage bar() const;
    /// For cells that have no value.
    [[nodiscard]] static QColor blank(const Theme& theme) { return theme.border; }

private:
    static constexpr int steps = 256;

    const Theme* m_theme;
    double m_logLow;
    double m_logWidth;
    std::array<QRgb, steps> m_heat{};
    std::array<QRgb, steps> m_grey{};
};

/// Draws the visible part of a map, reduced afresh to the pixels of each frame.
class MapImage : public PanelArt {
public:
    /// The maps belong to `solution`. `marks` may be null.
    MapImage(const QCPAxisRect* panel, std::shared_ptr<const Solution> solution, const CellMap<float>& values,
             const CellMap<std::uint8_t>* marks, const MapColours& colours, PageCover cover);

protected:
    void draw(QCPPainter* painter) override;

private:
    std::shared_ptr<const Solution> m_solution;
    const CellMap<float>& m_values;
    const CellMap<std::uint8_t>* m_marks;
    MapColours m_colours;
    PageCover m_cover;
};

} // namespace pagefit
