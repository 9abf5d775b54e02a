#include "compute/structure/geometry.h"

#include "compute/base/order_statistics.h"
#include "compute/base/wording.h"
#include "compute/response/units.h"

#include <Eigen/Geometry>
#include <boost/polygon/voronoi.hpp>
#include <fmt/core.h>

#include <numeric>

namespace pagefit {
namespace {

/// The faces of Delaunay's mesh, from the corners of Voronoi's. A regular grid thus keeps its rectangles.
std::set<std::array<int, 4>> facesBetween(std::span<const int> nodes, std::span<const Eigen::Vector3d> flat)
{
    // The library works in whole numbers. Coarse ones make a grid's four corners share a circle despite
    // rounding.
    constexpr double steps = 1e4;
    std::vector<boost::polygon::point_data<int>> sites;
    for (const Eigen::Vector3d& place : flat)
        sites.emplace_back(static_cast<int>(std::lround(steps * place.x())),
                           static_cast<int>(std::lround(steps * place.y())));
    boost::polygon::voronoi_diagram<double> diagram;
    boost::polygon::construct_voronoi(sites.begin(), sites.end(), &diagram);
    std::vector<std::array<int, 4>> faces;
    std::vector<double> spans;
    for (const auto& vertex : diagram.vertices()) {
        std::vector<std::size_t> ring;
        for (const auto* edge = vertex.incident_edge(); ring.empty() || edge != vertex.incident_edge();
             edge = edge->rot_next())
            ring.push_back(edge->cell()->source_index());
        for (std::size_t corner = 1; corner + 1 < ring.size(); corner += 2) {
            faces.push_back({nodes[ring[0]], nodes[ring[corner]], nodes[ring[corner + 1]],
                             nodes[ring[std::min(corner + 2, ring.size() - 1)]]});
            spans.push_back(std::hypot(vertex.x() - sites[ring[0]].x(), vertex.y() - sites[ring[0]].y()));
        }
    }
    // A face whose circle is far larger than most is a sliver on the rim, or spans a hole.
    const double widest = 4 * medianOf(spans);
    std::set<std::array<int, 4>> kept;
    for (std::size_t face = 0; face < faces.size(); ++face)
        if (spans[face] <= widest)
            kept.insert(faces[face]);
    return kept;
}

std::string nodesText(const std::set<int>& nodes)
{
    const std::vector<int> list(nodes.begin(), nodes.end());
    return (list.size() == 1 ? "node " : "nodes ") +
           firstFew(list.size(), [&](std::size_t index) { return std::to_string(list[index]); });
}

} // namespace

bool Geometry::add(const Geometry& other)
{
    if (nodes.empty())
        unit = other.unit;
    const double factor = conversion(other.unit, unit).value_or(1);
    bool agrees = true;
    for (auto [node, place] : other.nodes) {
        for (double& coordinate : place)
            coordinate *= factor;
        const Eigen::Vector3d known(nodes.try_emplace(node, place).first->second.data());
        agrees = agrees && known.isApprox(Eigen::Vector3d(place.data()), 1e-4);
    }
    lines.insert(other.lines.begin(), other.lines.end());
    faces.insert(other.faces.begin(), other.faces.end());
    axes.insert(other.axes.begin(), other.axes.end());
    unknownAxes.insert(other.unknownAxes.begin(), other.unknownAxes.end());
    return agrees;
}

std::map<int, std::array<Complex, 3>> Geometry::displacements(std::span<const Point> points,
                                                              std::span<const Complex> values) const
{
    std::map<int, std::array<Complex, 3>> moved;
    for (std::size_t index = 0; index < points.size(); ++index) {
        const Point point = points[index];
        if (point.axis() > 2 || !std::isfinite(std::norm(values[index])))
            continue;
        const Position& way = (axes.contains(point.node) ? axes.at(point.node) : globalAxes).at(point.axis());
        for (std::size_t axis = 0; axis < 3; ++axis)
            moved[point.node].at(axis) += way.at(axis) * values[index];
    }
    return moved;
}

Geometry rowOfNodes(std::span<const Point> points)
{
    std::array<bool, 6> moves{};
    Geometry row;
    for (const Point point : points) {
        moves.at(point.axis()) = true;
        row.nodes[point.node];
    }
    const auto along =
        static_cast<std::size_t>(std::find(moves.begin(), moves.begin() + 2, false) - moves.begin());
    double position = 0;
    std::optional<int> before;
    for (auto& [node, place] : row.nodes) {
        place.at(along) = position++;
        if (before)
            row.lines.insert({*before, node});
        before = node;
    }
    return row;
}

Geometry meshed(Geometry geometry)
{
    if (!geometry.lines.empty() || !geometry.faces.empty() || geometry.nodes.size() < 2)
        return geometry;
    std::vector<int> nodes;
    std::vector<Eigen::Vector3d> places;
    for (const auto& [node, place] : geometry.nodes) {
        nodes.push_back(node);
        places.emplace_back(Eigen::Vector3d(place.data()) -
                            Eigen::Vector3d(geometry.nodes.begin()->second.data()));
    }
    const auto farthest = [&](const auto& distance) {
        return Eigen::Vector3d(std::ranges::max(places, {}, distance));
    };
    const Eigen::Vector3d along = farthest([](const Eigen::Vector3d& place) { return place.norm(); });
    const Eigen::Vector3d normal =
        along.cross(farthest([&](const Eigen::Vector3d& place) { return along.cross(place).norm(); }));
    if (!std::isnormal(normal.squaredNorm() + along.squaredNorm()))
        return geometry;
    Eigen::Matrix3d frame;
    frame << along.normalized(), normal.cross(along).normalized(), normal.normalized();
    // Axes of the plane itself keep a grid's rows straight under rounding.
    if (Eigen::Index axis = 0;
        frame.col(2).cwiseAbs().maxCoeff(&axis) > 1 - 1e-9 && normal.norm() > 0.02 * along.squaredNorm())
        frame << Eigen::Vector3d::Unit((axis + 1) % 3), Eigen::Vector3d::Unit((axis + 2) % 3),
            Eigen::Vector3d::Unit(axis);
    Eigen::Vector3d reach = Eigen::Vector3d::Zero();
    for (Eigen::Vector3d& place : places) {
        place = frame.transpose() * place / along.norm();
        reach = reach.cwiseMax(place.cwiseAbs());
    }
    if (reach.y() <= 0.02) {
        std::vector<std::size_t> order(nodes.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, {}, [&](std::size_t index) { return places[index].x(); });
        for (std::size_t index = 1; index < order.size(); ++index)
            geometry.lines.insert({nodes[order[index - 1]], nodes[order[index]]});
    } else if (reach.z() <= 0.1 * std::min(reach.x(), reach.y())) {
        geometry.faces = facesBetween(nodes, places);
    }
    return geometry;
}

std::vector<Finding> judgeGeometry(const Geometry& geometry, std::span<const Point> points)
{
    std::set<int> missing;
    std::set<int> turned;
    for (const Point point : points) {
        if (!geometry.nodes.contains(point.node))
            missing.insert(point.node);
        if (geometry.unknownAxes.contains(point.node))
            turned.insert(point.node);
    }
    std::vector<Finding> findings;
    if (!missing.empty())
        findings.push_back(
            {FindingKind::MissingNodes, Severity::Caution, "The geometry lacks measured nodes.",
             fmt::format("It has no {}, so the shapes are drawn without. Add each, or correct its number.",
                         nodesText(missing))});
    if (!turned.empty())
        findings.push_back(
            {FindingKind::LocalAxes, Severity::Caution, "Some nodes have unknown axes.",
             fmt::format("The coordinate systems of {} are not Cartesian or cylindrical ones of a dataset "
                         "2420, so the global one stands for them. Export the test in global coordinates.",
                         nodesText(turned))});
    return findings;
}

} // namespace pagefit
