#include "io/formats/uff/structure.h"

#include "io/files/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>
#include <utility>

namespace pagefit {
namespace {

/// By the numbers of I-DEAS' elements.
void addUffElement(int kind, std::span<const int> nodes, Geometry& geometry)
{
    using Sides = std::vector<std::array<std::size_t, 4>>;
    static const std::map<std::pair<int, std::size_t>, Sides> solids{
        {{111, 4}, {{0, 1, 2, 2}, {0, 1, 3, 3}, {1, 2, 3, 3}, {2, 0, 3, 3}}},
        {{112, 6}, {{0, 1, 2, 2}, {3, 4, 5, 5}, {0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}}},
        {{115, 8}, {{0, 1, 2, 3}, {4, 5, 6, 7}, {0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}}}};
    const std::size_t count = nodes.size();
    if (const auto solid = solids.find({kind, count}); solid != solids.end()) {
        for (const auto& side : solid->second)
            geometry.faces.insert({nodes[side[0]], nodes[side[1]], nodes[side[2]], nodes[side[3]]});
    } else if (kind > 40 && kind < 100 && count >= 3) {
        // Elements of higher order have further nodes between their corners.
        const std::size_t corners = count % 4 == 0 ? 4 : 3;
        const std::size_t step = count / corners;
        geometry.faces.insert({nodes[0], nodes[step], nodes[2 * step], nodes[(corners - 1) * step]});
    } else if (count == 2 || (kind < 40 && count > 2)) {
        geometry.lines.insert({nodes[0], nodes[1]});
    }
}

} // namespace

bool UffStructure::reads(std::string_view dataset)
{
    return isAmong(dataset, {"15", "2411", "82", "2412", "2420", "55"});
}

std::vector<double> UffStructure::record(std::size_t count, std::initializer_list<std::size_t> widths,
                                         bool mayEnd)
{
    std::vector<double> numbers;
    while (numbers.size() < count) {
        if (!isUffDelimiter(m_lines.next()))
            m_lines.readNumbers(widths, numbers);
        else if (mayEnd && numbers.empty())
            return {};
        else
            m_lines.damaged("the dataset ends within a record");
    }
    return numbers;
}

int UffStructure::whole(double number, int most) const
{
    if (!(number >= 0 && number <= most && number == std::floor(number)))
        m_lines.damaged(fmt::format("{} should be a whole number from 0 to {}", number, most));
    return static_cast<int>(number);
}

void UffStructure::read(std::string_view dataset)
{
    Geometry part;
    if (dataset == "55")
        readShape();
    else if (dataset == "2420")
        readSystems();
    else if (dataset == "82")
        readTrace(part);
    else if (dataset == "2412")
        readElements(part);
    else
        readNodes(dataset == "15", part);
    m_geometry.add(part);
}

void UffStructure::readNodes(bool onOneLine, Geometry& part)
{
    for (std::vector<double> numbers;
         !(numbers = record(onOneLine ? 7 : 4, {10, 10, 10, 10, 13, 13, 13}, true)).empty();) {
        const int node = whole(numbers[0]);
        m_systemsOfNodes[node] = {onOneLine ? whole(numbers[1]) : 0, whole(numbers[2])};
        const std::vector<double> place =
            onOneLine ? std::vector(numbers.begin() + 4, numbers.end()) : record(3, {25});
        if (!std::isfinite(place[0] + place[1] + place[2]))
            m_lines.damaged(fmt::format("node {} has no finite place", node));
        part.nodes[node] = {place[0], place[1], place[2]};
        if (part.nodes.size() + m_geometry.nodes.size() > Geometry::most)
            m_file.refuse(fmt::format("it holds more than {} nodes. Export fewer.", Geometry::most));
    }
}

void UffStructure::readSystems()
{
    const auto skipName = [&] {
        if (isUffDelimiter(m_lines.next()))
            m_lines.damaged("the dataset ends where a name should be");
    };
    std::ignore = record(1, {10});
    skipName();
    for (std::vector<double> head; !(head = record(2, {10}, true)).empty();) {
        skipName();
        const std::vector<double> rows = record(12, {25});
        if (!std::ranges::all_of(std::span(rows).first(9),
                                 [](double cosine) { return std::abs(cosine) < 1.001; }) ||
            !std::isfinite(rows[9] + rows[10] + rows[11]))
            m_lines.damaged("these are not the axes of a coordinate system");
        if (head[1] <= 1)
            m_systems[whole(head[0])] = {
                head[1] == 1,
                {{{rows[0], rows[1], rows[2]}, {rows[3], rows[4], rows[5]}, {rows[6], rows[7], rows[8]}}},
                {rows[9], rows[10], rows[11]}};
    }
}

void UffStructure::applySystems()
{
    // Programs call the global system 0 or 1.
    for (const int global : {0, 1})
        m_systems.try_emplace(global, System{false, globalAxes});
    for (auto& [node, place] : m_geometry.nodes) {
        const auto ofPlace = m_systems.find(m_systemsOfNodes[node].first);
        const auto ofMotion = m_systems.find(m_systemsOfNodes[node].second);
        if (ofPlace == m_systems.end() || ofMotion == m_systems.end() || ofPlace->second.cylindrical) {
            m_geometry.unknownAxes.insert(node);
            continue;
        }
        const Position local = std::exchange(place, ofPlace->second.origin);
        const auto& [cylindrical, axes, origin] = ofMotion->second;
        Complex radius;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            for (std::size_t own = 0; own < 3; ++own)
                place.at(axis) += local.at(own) * ofPlace->second.axes.at(own).at(axis);
            radius += (place.at(axis) - origin.at(axis)) * Complex(axes[0].at(axis), axes[1].at(axis));
        }
        // In a cylinder, X points outwards and Y round it.
        const Complex turn = std::polar(1.0, cylindrical ? std::arg(radius) : 0);
        Axes turned = axes;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            turned[0].at(axis) = turn.real() * axes[0].at(axis) + turn.imag() * axes[1].at(axis);
            turned[1].at(axis) = turn.real() * axes[1].at(axis) - turn.imag() * axes[0].at(axis);
        }
        if (turned != globalAxes)
            m_geometry.axes[node] = turned;
    }
}

void UffStructure::readTrace(Geometry& part)
{
    const auto count = static_cast<std::size_t>(
        whole(record(2, {10})[1],
              static_cast<int>(Geometry::most - std::min(m_geometry.lines.size(), Geometry::most))));
    if (isUffDelimiter(m_lines.next()))
        return;
    // A 0 lifts the pen.
    const std::vector<double> nodes = record(count, {10});
    for (std::size_t index = 1; index < count; ++index)
        if (nodes[index - 1] != 0 && nodes[index] != 0)
            part.lines.insert({whole(nodes[index - 1]), whole(nodes[index])});
}

void UffStructure::readElements(Geometry& part)
{
    constexpr int mostNodesOfOne = 64;
    for (std::vector<double> head; !(head = record(6, {10}, true)).empty();) {
        const int kind = whole(head[1]);
        std::vector<int> nodes(whole(head[5], mostNodesOfOne));
        // Rods, beams and pipes tell their orientation and their sections first.
        if (kind < 40)
            std::ignore = record(3, {10});
        const std::vector<double> numbers = record(nodes.size(), {10});
        for (std::size_t index = 0; index < nodes.size(); ++index)
            nodes[index] = whole(numbers[index]);
        addUffElement(kind, nodes, part);
        if (part.faces.size() + part.lines.size() + m_geometry.faces.size() + m_geometry.lines.size() >
            2 * Geometry::most)
            m_file.refuse(
                fmt::format("it holds more than {} lines and faces. Export fewer.", 2 * Geometry::most));
    }
}

void UffStructure::readShape()
{
    enum { Normal = 2, FirstOrder = 3, AtFrequency = 5, SecondOrder = 7 };
    constexpr int complexData = 5;
    for (int line = 0; line < 5; ++line)
        if (isUffDelimiter(m_lines.next()))
            m_lines.damaged("the dataset ends within its header");
    const std::vector<double> form = record(6, {10});
    const int analysis = whole(std::abs(form[1]));
    const bool ofPole = analysis == FirstOrder || analysis == SecondOrder;
    const int directions = whole(form[5]);
    // Static results, scalars and stresses are no shapes.
    if ((analysis != Normal && analysis != AtFrequency && !ofPole) || (directions != 3 && directions != 6) ||
        form[2] > 3)
        return;
    const std::vector<double> counts = record(2, {10});
    std::ignore = record(std::max(whole(counts[0], 10) + 2 - static_cast<int>(counts.size()), 0), {10});
    std::vector<double> reals = record(whole(counts[1], 12), {13});
    reals.resize(std::max<std::size_t>(reals.size(), 3));
    const double size = std::hypot(reals[0], reals[1]);
    ModeShape mode{ofPole ? size / (2 * std::numbers::pi) : reals[0], ofPole               ? -reals[0] / size
                                                                      : analysis == Normal ? reals[2]
                                                                                           : 0};
    const std::size_t parts = form[4] == complexData ? 2 : 1;
    for (std::vector<double> head; !(head = record(1, {10}, true)).empty();) {
        const int node = whole(head[0]);
        const std::vector<double> numbers = record(directions * parts, {13});
        for (int direction = 0; direction < directions; ++direction) {
            const std::size_t place =
                m_points.try_emplace({node, direction + 1}, m_points.size()).first->second;
            mode.values.resize(std::max(mode.values.size(), place + 1), NAN);
            mode.values[place] = {numbers[direction * parts],
                                  parts == 2 ? numbers[direction * parts + 1] : 0};
        }
        const std::size_t values = m_points.size() * (m_modes.size() + 1);
        if (values > mostValues || m_points.size() > 6 * Geometry::most)
            m_file.refuse(fmt::format("its shapes hold more than {} values, or {} nodes. Export fewer.",
                                      mostValues, Geometry::most));
        m_file.requireMemory(values * sizeof(Complex), "the shapes");
    }
    if (!mode.values.empty())
        m_modes.push_back(std::move(mode));
}

void UffStructure::finish(const std::string& lengthUnit, Source& source)
{
    applySystems();
    source.geometry = std::move(m_geometry);
    source.geometry.unit = lengthUnit;
    // A file has three directions at each node, and holds 0 for those that were not measured.
    std::vector<bool> moves(m_points.size());
    for (ModeShape& mode : m_modes) {
        mode.values.resize(m_points.size(), NAN);
        for (std::size_t place = 0; place < moves.size(); ++place)
            moves[place] = moves[place] || std::norm(mode.values[place]) > 0;
    }
    std::erase_if(m_points, [&](const auto& point) { return !moves[point.second]; });
    for (const auto& [point, place] : m_points)
        source.shapes.points.push_back(point);
    for (ModeShape& mode : m_modes) {
        const std::vector<Complex> all = std::exchange(mode.values, {});
        for (const auto& [point, place] : m_points)
            mode.values.push_back(all[place]);
    }
    source.shapes.modes = std::move(m_modes);
}

} // namespace pagefit
