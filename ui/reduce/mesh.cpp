#include "ui/reduce/mesh.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pagefit {

Mesh::Mesh(const Geometry* geometry, std::span<const Point> points)
    : drawn(geometry != nullptr ? meshed(*geometry) : rowOfNodes(points))
{
    Position low = drawn.nodes.begin()->second;
    Position high = low;
    for (const auto& [node, place] : drawn.nodes)
        for (std::size_t axis = 0; axis < 3; ++axis) {
            low[axis] = std::min(low[axis], place[axis]);
            high[axis] = std::max(high[axis], place[axis]);
        }
    const Position spans{high[0] - low[0], high[1] - low[1], high[2] - low[2]};
    const double radius = std::hypot(spans[0], spans[1], spans[2]) / 2;
    for (const auto& [node, place] : drawn.nodes) {
        nodes.push_back(node);
        places.emplace_back();
        for (std::size_t axis = 0; axis < 3 && std::isnormal(radius); ++axis)
            places.back()[axis] = static_cast<float>((place[axis] - low[axis] - spans[axis] / 2) / radius);
    }
    const auto counted = [&]<std::size_t Count>(const std::array<int, Count>& numbers) {
        std::optional<std::array<std::uint32_t, Count>> indices(std::in_place);
        for (std::size_t corner = 0; corner < Count && indices; ++corner) {
            const auto found = std::ranges::lower_bound(nodes, numbers[corner]);
            if (found == nodes.end() || *found != numbers[corner])
                indices.reset();
            else
                (*indices)[corner] = static_cast<std::uint32_t>(found - nodes.begin());
        }
        return indices;
    };
    std::map<std::array<std::uint32_t, 2>, int> sides;
    for (const auto& numbers : drawn.faces)
        if (const auto face = counted(numbers)) {
            faces.push_back(*face);
            for (std::size_t corner = 0; corner < 4; ++corner)
                if (const auto [from, to] = std::minmax((*face)[corner], (*face)[(corner + 1) % 4]);
                    from != to)
                    ++sides[{from, to}];
        }
    for (const auto& numbers : drawn.lines)
        if (const auto line = counted(numbers))
            sides[{std::ranges::min(*line), std::ranges::max(*line)}] = 1;
    for (const auto& [side, uses] : sides) {
        edges.push_back(side);
        if (uses == 1)
            outline.push_back(side);
    }
    // A row of nodes lies across the screen, and swings up and down.
    if (const auto longest = std::ranges::max_element(spans); *longest > 1.999 * radius && radius > 0) {
        right = static_cast<std::size_t>(longest - spans.begin());
        up = (right + 1) % 3;
        if (std::ranges::any_of(points, [&](Point point) { return point.axis() == (right + 2) % 3; }))
            up = (right + 2) % 3;
    }
}

float sizeOf(const Swing& swing)
{
    return std::sqrt(std::inner_product(swing.begin(), swing.end(), swing.begin(), 0.0F));
}

std::vector<Swing> swingsOn(const Mesh& mesh, std::span<const Point> points, std::span<const Complex> values)
{
    std::vector<std::array<Complex, 3>> motions(mesh.nodes.size());
    for (const auto& [node, motion] : mesh.drawn.displacements(points, values))
        if (mesh.drawn.nodes.contains(node))
            motions[std::ranges::lower_bound(mesh.nodes, node) - mesh.nodes.begin()] = motion;
    double greatest = 0;
    Complex squares;
    for (const auto& [x, y, z] : motions) {
        greatest = std::max(greatest, std::norm(x) + std::norm(y) + std::norm(z));
        squares += x * x + y * y + z * z;
    }
    // At a phase of 0 the structure is then farthest from rest.
    const Complex scale = std::polar(greatest > 0 ? 1 / std::sqrt(greatest) : 0, -std::arg(squares) / 2);
    std::vector<Swing> swings(motions.size());
    for (std::size_t node = 0; node < motions.size(); ++node)
        for (std::size_t axis = 0; axis < 3; ++axis) {
            swings[node][axis] = static_cast<float>((scale * motions[node][axis]).real());
            swings[node][3 + axis] = static_cast<float>((scale * motions[node][axis]).imag());
        }
    return swings;
}

} // namespace pagefit
