#include "ui/reduce/shape_picture.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace pagefit {
namespace {

std::array<Vector3, 3> rowsOfView(const Mesh& mesh, const Camera& camera)
{
    Vector3 right{};
    Vector3 up{};
    Vector3 away{};
    right.at(mesh.right) = up.at(mesh.up) = 1;
    away.at(3 - mesh.right - mesh.up) = (mesh.up + 1) % 3 == mesh.right ? 1 : -1;
    std::array<Vector3, 3> rows{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const float level = std::cos(camera.yaw) * away[axis] - std::sin(camera.yaw) * right[axis];
        rows[0][axis] = std::cos(camera.yaw) * right[axis] + std::sin(camera.yaw) * away[axis];
        rows[1][axis] = -std::cos(camera.pitch) * up[axis] - std::sin(camera.pitch) * level;
        rows[2][axis] = std::cos(camera.pitch) * level - std::sin(camera.pitch) * up[axis];
    }
    return rows;
}

/// `share` is in 256ths.
std::uint32_t mixed(std::uint32_t under, std::uint32_t over, std::uint32_t share)
{
    const auto part = [&](std::uint32_t mask) {
        return ((under & mask) * (256 - share) + (over & mask) * share) >> 8U & mask;
    };
    return 0xff000000 | part(0xff00ff) | part(0xff00);
}

struct Corner {
    Vector3 at;
    const Swing* swing;
};

class Canvas {
public:
    Canvas(const ShapeStyle& style, int width, std::span<std::uint32_t> pixels, float pixelsPerUnit)
        : m_style(style), m_width(width), m_height(static_cast<int>(pixels.size()) / width), m_pixels(pixels),
          m_depths(pixels.size(), std::numeric_limits<float>::infinity()), m_pixelsPerUnit(pixelsPerUnit)
    {
        std::ranges::fill(pixels, 0xff000000 | style.background);
    }

    /// The swing is interpolated, and not its size, so that a nodal line shows between the nodes.
    void fill(const Corner& first, const Corner& second, const Corner& third, std::uint32_t shade)
    {
        const Vector3& origin = first.at;
        const Vector3 one{second.at[0] - origin[0], second.at[1] - origin[1], second.at[2] - origin[2]};
        const Vector3 other{third.at[0] - origin[0], third.at[1] - origin[1], third.at[2] - origin[2]};
        const float area = one[0] * other[1] - one[1] * other[0];
        if (!std::isnormal(area))
            return;
        const auto [left, right] = within(std::minmax({first.at[0], second.at[0], third.at[0]}), m_width);
        const auto [top, bottom] = within(std::minmax({first.at[1], second.at[1], third.at[1]}), m_height);
        for (int y = top; y < bottom; ++y)
            for (int x = left; x < right; ++x) {
                const float across = static_cast<float>(x) + 0.5F - origin[0];
                const float down = static_cast<float>(y) + 0.5F - origin[1];
                const float u = (across * other[1] - down * other[0]) / area;
                const float v = (down * one[0] - across * one[1]) / area;
                const float depth = origin[2] + u * one[2] + v * other[2];
                const std::size_t pixel = static_cast<std::size_t>(y) * m_width + x;
                if (std::min({u, v, 1 - u - v}) < -1e-4F || depth >= m_depths[pixel])
                    continue;
                float power = 0;
                for (std::size_t part = 0; part < 6; ++part) {
                    const float value = (1 - u - v) * (*first.swing)[part] + u * (*second.swing)[part] +
                                        v * (*third.swing)[part];
                    power += value * value;
                }
                m_depths[pixel] = depth;
                m_pixels[pixel] = mixed(heatOf(std::sqrt(power)), 0, shade);
            }
    }

    /// With round ends, so that one of no length is a dot. `colourAt` takes the share of the way.
    template <class Colour>
    void stroke(const Vector3& from, const Vector3& to, float pens, float opacity, Colour colourAt)
    {
        const float radius = pens * m_style.pen / 2 + 0.5F;
        const Vector3 way{to[0] - from[0], to[1] - from[1], to[2] - from[2]};
        const float length = std::max(way[0] * way[0] + way[1] * way[1], 1e-6F);
        // A line on a steep face lies up to this far behind the face's own pixels.
        const float slack = 0.01F + 4 * radius / m_pixelsPerUnit;
        const std::size_t along = std::abs(way[0]) >= std::abs(way[1]) ? 0 : 1;
        const std::size_t aside = 1 - along;
        const std::array sizes{m_width, m_height};
        const auto [first, end] =
            within({std::min(from[along], to[along]) - radius, std::max(from[along], to[along]) + radius},
                   sizes[along]);
        for (std::array<int, 2> pixel{first, first}; pixel[along] < end; ++pixel[along]) {
            const float step = static_cast<float>(pixel[along]) + 0.5F - from[along];
            const float middle =
                from[aside] + (way[along] == 0 ? 0 : std::clamp(step / way[along], 0.0F, 1.0F) * way[aside]);
            const auto [low, high] = within({middle - 1.5F * radius, middle + 1.5F * radius}, sizes[aside]);
            for (pixel[aside] = low; pixel[aside] < high; ++pixel[aside]) {
                const float side = static_cast<float>(pixel[aside]) + 0.5F - from[aside];
                const float share = std::clamp((step * way[along] + side * way[aside]) / length, 0.0F, 1.0F);
                const float offAlong = step - share * way[along];
                const float offAside = side - share * way[aside];
                const float cover =
                    std::min(radius - std::sqrt(offAlong * offAlong + offAside * offAside), 1.0F);
                const std::size_t index = static_cast<std::size_t>(pixel[1]) * m_width + pixel[0];
                if (cover > 0 && from[2] + share * way[2] - slack < m_depths[index])
                    m_pixels[index] = mixed(m_pixels[index], colourAt(share),
                                            static_cast<std::uint32_t>(256 * cover * opacity));
            }
        }
    }

    [[nodiscard]] std::uint32_t heatOf(float size) const
    {
        return m_style.heat[static_cast<std::size_t>(255 * std::min(size, 1.0F))];
    }

private:
    /// The pixels of a range that lie in the picture.
    static std::pair<int, int> within(std::pair<float, float> range, int size)
    {
        const auto held = [&](float value) {
            return static_cast<int>(std::clamp(value, 0.0F, static_cast<float>(size)));
        };
        return {held(range.first), held(range.second + 1)};
    }

    const ShapeStyle& m_style;
    int m_width;
    int m_height;
    std::span<std::uint32_t> m_pixels;
    std::vector<float> m_depths;
    float m_pixelsPerUnit;
};

/// In 256ths. A face that turns away from a light above the eye is darker, on either side.
std::uint32_t shadeOf(const std::array<Corner, 4>& corners, float pixelsPerUnit)
{
    const auto diagonal = [&](std::size_t from) {
        const Vector3& start = corners.at(from).at;
        const Vector3& end = corners.at(from + 2).at;
        return Vector3{end[0] - start[0], end[1] - start[1], (end[2] - start[2]) * pixelsPerUnit};
    };
    const Vector3 one = diagonal(0);
    const Vector3 other = diagonal(1);
    const Vector3 normal{one[1] * other[2] - one[2] * other[1], one[2] * other[0] - one[0] * other[2],
                         one[0] * other[1] - one[1] * other[0]};
    const float facing =
        std::abs(0.7F * normal[1] + 0.7F * normal[2]) / std::hypot(normal[0], normal[1], normal[2]);
    return facing < 1 ? static_cast<std::uint32_t>(60 * (1 - facing)) : 0;
}

} // namespace

Projection::Projection(const Mesh& mesh, const Camera& camera, int width, int height)
    : m_rows(rowsOfView(mesh, {}))
{
    std::array<float, 2> reach{};
    for (const Vector3& place : mesh.places) {
        const Vector3 seen = turned(place);
        reach = {std::max(reach[0], std::abs(seen[0])), std::max(reach[1], std::abs(seen[1]))};
    }
    const std::array sizes{static_cast<float>(width), static_cast<float>(height)};
    m_scale = camera.zoom *
              std::min(sizes[0] / (reach[0] + 0.15F), sizes[1] / (reach[1] + 1.1F * Pose().reach)) / 2;
    m_centre = {sizes[0] * (0.5F + camera.shift[0]), sizes[1] * (0.5F + camera.shift[1])};
    m_rows = rowsOfView(mesh, camera);
}

Vector3 Projection::turned(const Vector3& direction) const
{
    Vector3 seen{};
    for (std::size_t axis = 0; axis < 3; ++axis)
        seen[axis] =
            m_rows[axis][0] * direction[0] + m_rows[axis][1] * direction[1] + m_rows[axis][2] * direction[2];
    return seen;
}

Vector3 Projection::operator()(const Vector3& place) const
{
    const Vector3 seen = turned(place);
    return {m_centre[0] + m_scale * seen[0], m_centre[1] + m_scale * seen[1], seen[2]};
}

Vector3 placeAt(const Vector3& rest, const Swing& swing, Pose pose)
{
    const std::complex<float> turn = std::polar(pose.reach, pose.phase);
    Vector3 place = rest;
    for (std::size_t axis = 0; axis < 3; ++axis)
        place[axis] += swing[axis] * turn.real() - swing[3 + axis] * turn.imag();
    return place;
}

void drawShape(const Mesh& mesh, std::span<const Swing> swings, Pose pose, const Projection& projection,
               const ShapeStyle& style, int width, std::span<std::uint32_t> pixels)
{
    Canvas canvas(style, width, pixels, projection.pixelsPerUnit());
    const auto ink = [&](float /*share*/) { return style.ink; };
    const auto seenAt = [&](std::size_t node, float phase) {
        return projection(placeAt(mesh.places[node], swings[node], {phase, pose.reach}));
    };
    std::vector<Vector3> seen(mesh.places.size());
    for (std::size_t node = 0; node < seen.size(); ++node)
        seen[node] = seenAt(node, pose.phase);
    for (const auto& face : mesh.faces) {
        std::array<Corner, 4> corners{};
        std::ranges::transform(face, corners.begin(), [&](std::uint32_t node) {
            return Corner{seen[node], &swings[node]};
        });
        const std::uint32_t shade = shadeOf(corners, projection.pixelsPerUnit());
        canvas.fill(corners[0], corners[1], corners[2], shade);
        canvas.fill(corners[0], corners[2], corners[3], shade);
    }
    for (const auto& [from, to] : mesh.outline)
        canvas.stroke(projection(mesh.places[from]), projection(mesh.places[to]), 1, 0.2F, ink);
    if (!mesh.faces.empty()) {
        // Lines that lie closer than a few pixels would hide the colours.
        const float spacing =
            projection.pixelsPerUnit() / style.pen / std::sqrt(static_cast<float>(mesh.faces.size()));
        for (const auto& [from, to] : mesh.edges)
            canvas.stroke(seen[from], seen[to], 1, std::min(0.3F, spacing / 40), ink);
        for (const auto& [from, to] : mesh.outline)
            canvas.stroke(seen[from], seen[to], 1.3F, 0.8F, ink);
        return;
    }
    // Each node's path is a stroke, or for a whirling shaft its orbit.
    constexpr std::size_t mostPaths = 200;
    constexpr int steps = 48;
    constexpr float step = 2 * std::numbers::pi_v<float> / steps;
    const bool few = seen.size() <= mostPaths;
    for (std::size_t node = 0; node < seen.size() && few; ++node)
        for (int done = 0; done < steps; ++done)
            canvas.stroke(seenAt(node, step * static_cast<float>(done)),
                          seenAt(node, step * static_cast<float>(done + 1)), 1, 0.9F,
                          [&](float /*share*/) { return mixed(style.background, style.ink, 90); });
    for (const auto& edge : mesh.edges)
        canvas.stroke(seen[edge[0]], seen[edge[1]], few ? 2.5F : 1.5F, 1, [&](float share) {
            Swing between{};
            for (std::size_t part = 0; part < between.size(); ++part)
                between[part] = std::lerp(swings[edge[0]][part], swings[edge[1]][part], share);
            // The palest colours would be lost as a thin line.
            return canvas.heatOf(0.3F + 0.7F * sizeOf(between));
        });
    for (std::size_t node = 0; node < seen.size(); ++node) {
        if (few)
            canvas.stroke(seen[node], seen[node], 9, 0.8F, ink);
        canvas.stroke(seen[node], seen[node], few ? 7 : 4, 1,
                      [&](float /*share*/) { return canvas.heatOf(sizeOf(swings[node])); });
    }
}

} // namespace pagefit
