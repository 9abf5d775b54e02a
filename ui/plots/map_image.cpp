#include "ui/plots/map_image.h"

#include "ui/plots/trace_line.h"

namespace pagefit {
namespace {

/// The least size of a tile in pixels: a single hot cell must be large enough to notice.
constexpr int mapTilePixels = 3;

QRgb blended(const QColor& from, const QColor& to, double share)
{
    const auto mix = [share](int a, int b) { return qRound(a + (b - a) * share); };
    return qRgb(mix(from.red(), to.red()), mix(from.green(), to.green()), mix(from.blue(), to.blue()));
}

/// The distinct stretches along one side of the image, and which of them each pixel shows.
struct MapSide {
    std::vector<PageStretch> stretches;
    std::vector<int> ofPixel; ///< -1 beyond the data

    void addPixel(PageStretch stretch)
    {
        const bool filled = stretch.first < stretch.end;
        if (filled && (stretches.empty() || stretches.back() != stretch))
            stretches.push_back(stretch);
        ofPixel.push_back(filled ? static_cast<int>(stretches.size()) - 1 : -1);
    }
};

MapSide mapColumns(const PageAxis& axis, const QCPAxis& keys, const QRect& box, int pixels)
{
    const int tile = std::max(1, mapTilePixels * pixels / box.width());
    const auto keyAt = [&](double pixel) {
        return keys.pixelToCoord(box.left() + pixel * box.width() / pixels);
    };
    const auto edgeAt = [&](int pixel) { return axis.roundPositionFrom(keyAt(pixel), keyAt(pixel + 0.5)); };
    MapSide side;
    PageStretch within{0, axis.firstFrom(keyAt(0))};
    for (int pixel = 0; pixel < pixels; ++pixel) {
        if (pixel % tile == 0)
            within = {within.end, edgeAt(pixel + tile)};
        if (within.first < within.end) {
            side.addPixel(within);
        } else {
            const std::size_t nearest = axis.nearestPosition(keyAt(pixel + 0.5));
            side.addPixel({nearest, nearest + 1});
        }
    }
    return side;
}

MapSide mapLines(double rows, const QCPRange& range, const QRect& box, int pixels)
{
    // Row r, from 0, spans r to r + 1 here.
    const auto placeAt = [&](double pixel) { return range.lower - 0.5 + range.size() * pixel / pixels; };
    const auto rowAt = [&](double place) { return static_cast<std::size_t>(std::clamp(place, 0.0, rows)); };
    const bool crowded = range.size() * 2 > box.height();
    const int tile = std::max(1, mapTilePixels * pixels / box.height());
    MapSide side;
    for (int pixel = 0; pixel < pixels; ++pixel) {
        const int start = pixel - pixel % tile;
        const double middle = placeAt(pixel + 0.5);
        side.addPixel(crowded ? PageStretch{rowAt(placeAt(start) + 0.5), rowAt(placeAt(start + tile) + 0.5)}
                              : PageStretch{rowAt(middle), rowAt(middle + 1)});
    }
    return side;
}

} // namespace

MapColours::MapColours(const Theme& theme, Extent scale, double strength)
    : m_theme(&theme), m_logLow(std::log(scale.low)), m_logWidth(std::log(scale.high) - m_logLow)
{
    for (int step = 0; step < steps; ++step) {
        const double share = step / static_cast<double>(steps);
        const double place = share * strength * static_cast<double>(theme.heat.size() - 1);
        const auto below = static_cast<std::size_t>(place);
        m_heat[step] = blended(theme.heat[below], theme.heat[below + 1], place - static_cast<double>(below));
        m_grey[step] = blended(theme.surface, theme.greyed, 0.1 + 0.4 * share);
    }
}

double MapColours::fraction(double value) const
{
    return std::clamp((std::log(value) - m_logLow) / m_logWidth, 0.0, 1.0);
}

QRgb MapColours::of(float value, bool greyed) const
{
    if (value < 0)
        return blank(*m_theme).rgb();
    if (std::isinf(value))
        return m_theme->nonFinite.rgb();
    return (greyed ? m_grey : m_heat)[static_cast<std::size_t>(fraction(value) * (steps - 1))];
}

QImage MapColours::bar() const
{
    QImage image(1, steps, QImage::Format_RGB32);
    for (int step = 0; step < steps; ++step)
        image.setPixel(0, steps - 1 - step, m_heat[step]);
    return image;
}

MapImage::MapImage(const QCPAxisRect* panel, std::shared_ptr<const Solution> solution,
                   const CellMap<float>& values, const CellMap<std::uint8_t>* marks,
                   const MapColours& colours, PageCover cover)
    : PanelArt(panel), m_solution(std::move(solution)), m_values(values), m_marks(marks), m_colours(colours),
      m_cover(cover)
{
}

void MapImage::draw(QCPPainter* painter)
{
    const QRect box = clipRect();
    if (box.isEmpty())
        return;
    QImage image(box.size() * pixelDensity(*painter), QImage::Format_ARGB32_Premultiplied);
    const MapSide across = mapColumns(*m_solution->dataset->axis, *keyAxis(), box, image.width());
    const MapSide down =
        mapLines(static_cast<double>(m_solution->fit->shape.rows), valueAxis()->range(), box, image.height());
    const std::size_t height = down.stretches.size();
    const auto reduced = m_values.reduce(across.stretches, down.stretches, m_cover);
    std::vector<QRgb> tiles(reduced.maxima.size());
    for (std::size_t tile = 0; tile < tiles.size(); ++tile)
        tiles[tile] = m_colours.of(reduced.maxima[tile], reduced.greyed[tile / height] != 0);
    if (m_marks != nullptr) {
        const auto marked = m_marks->reduce(across.stretches, down.stretches, m_cover);
        for (std::size_t tile = 0; tile < tiles.size(); ++tile)
            if (marked.maxima[tile] > 0)
                tiles[tile] = m_colours.mark(marked.greyed[tile / height] != 0).rgb();
    }

    for (int y = 0; y < image.height(); ++y) {
        auto* pixels = reinterpret_cast<QRgb*>(image.scanLine(y));
        const int line = down.ofPixel[y];
        if (y > 0 && line == down.ofPixel[y - 1]) {
            std::memcpy(pixels, image.constScanLine(y - 1), image.bytesPerLine());
            continue;
        }
        for (const int column : across.ofPixel)
            *pixels++ = line < 0 ? 0 : tiles[column * height + line];
    }
    painter->drawImage(box, image);
}

} // namespace pagefit
