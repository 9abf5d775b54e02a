#pragma once

#include "ui/reduce/mesh.h"

/// Draws a moving mesh into pixels, with a depth buffer. Its cost follows the pixels more than the faces.
namespace pagefit {

struct Camera {
    float yaw = 0.55F;  ///< about the upward axis, in radians
    float pitch = 0.5F; ///< from above
    float zoom = 1;
    std::array<float, 2> shift{}; ///< in shares of the picture
};

/// Parallel, from a mesh's coordinates to pixels and a depth that grows away from the eye.
class Projection {
public:
    /// At a zoom of 1, and as the default camera sees it, the mesh fills the picture with room to swing.
    Projection(const Mesh& mesh, const Camera& camera, int width, int height);

    [[nodiscard]] Vector3 operator()(const Vector3& place) const;
    /// Only turned: to the right, downwards and away.
    [[nodiscard]] Vector3 turned(const Vector3& direction) const;
    [[nodiscard]] float pixelsPerUnit() const { return m_scale; }

private:
    std::array<Vector3, 3> m_rows;
    std::array<float, 2> m_centre{};
    float m_scale = 1;
};

struct ShapeStyle {
    std::array<std::uint32_t, 256> heat{}; ///< 0xRRGGBB, from rest to the greatest amplitude
    std::uint32_t background = 0;
    std::uint32_t ink = 0;
    float pen = 1; ///< the width of a thin line, in pixels
};

struct Pose {
    float phase = 0;    ///< in radians
    float reach = 0.2F; ///< of the greatest swing, beside the mesh's radius
};

/// Where a node is at that moment.
[[nodiscard]] Vector3 placeAt(const Vector3& rest, const Swing& swing, Pose pose);

/// `pixels` are opaque ARGB, line after line.
void drawShape(const Mesh& mesh, std::span<const Swing> swings, Pose pose, const Projection& projection,
               const ShapeStyle& style, int width, std::span<std::uint32_t> pixels);

} // namespace pagefit
