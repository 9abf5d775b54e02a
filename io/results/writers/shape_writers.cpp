#include "io/results/writers/shape_writers.h"

#include "compute/response/units.h"
#include "io/files/paths.h"
#include "io/results/writers/csv_writer.h"
#include "io/results/writers/writers.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ostream>

namespace pagefit {
namespace {

/// With only the lines and faces whose nodes it has.
Geometry geometryToWrite(const Outcome& outcome)
{
    const auto& given = outcome.input->structure.geometry;
    Geometry geometry = given ? *given : rowOfNodes(outcome.shapes->shapes.points);
    const auto dangles = [&](const auto& nodes) {
        return !std::ranges::all_of(nodes, [&](int node) { return geometry.nodes.contains(node); });
    };
    std::erase_if(geometry.lines, dangles);
    std::erase_if(geometry.faces, dangles);
    return geometry;
}

std::span<const int> cornersOf(const std::array<int, 4>& face)
{
    return std::span(face).first(face[2] == face[3] ? 3 : 4);
}

/// In all six of its own directions, with 0 for one that was not measured.
std::map<int, std::array<Complex, 6>> motionOfNodes(const Shapes& shapes, const ModeShape& mode)
{
    std::map<int, std::array<Complex, 6>> nodes;
    for (std::size_t index = 0; index < shapes.points.size(); ++index)
        if (std::isfinite(std::norm(mode.values[index])))
            nodes[shapes.points[index].node].at(shapes.points[index].axis()) = mode.values[index];
    return nodes;
}

std::string uffNumber(double value)
{
    // A third digit in the exponent would fill the blank before the field.
    return fmt::format("{:13.5E}", std::abs(value) < 1e-99 ? 0 : value);
}

} // namespace

void writeGeometryUff(std::ostream& stream, const Geometry& geometry)
{
    std::string text =
        fmt::format("    -1\n   164\n{:10}{:20}{:10}\n{:25.16E}{:25.16E}{:25.16E}\n{:25.16E}\n    -1\n", 1,
                    "SI: Meter (newton)", 2, 1.0, 1.0, 1.0, 273.15);
    const auto out = std::back_inserter(text);
    const double metres = conversion(geometry.unit, "m").value_or(1);
    // Each node with axes of its own has a system, and the global one is 1.
    std::map<int, std::size_t> systems;
    text += fmt::format("    -1\n  2420\n{:10}\nNONE\n", 1);
    const auto addSystem = [&](std::size_t number, const Axes& axes) {
        fmt::format_to(out, "{:10}{:10}{:10}\nCS{}\n", number, 0, 8, number);
        for (const Position& row : {axes[0], axes[1], axes[2], Position()})
            fmt::format_to(out, "{:25.16E}\n", fmt::join(row, ""));
    };
    addSystem(1, globalAxes);
    for (const auto& [node, axes] : geometry.axes)
        addSystem(systems.emplace(node, systems.size() + 2).first->second, axes);
    text += "    -1\n    -1\n  2411\n";
    for (const auto& [node, place] : geometry.nodes)
        fmt::format_to(out, "{:10}{:10}{:10}{:10}\n{:25.16E}{:25.16E}{:25.16E}\n", node, 1,
                       systems.contains(node) ? systems.at(node) : 1, 1, metres * place[0], metres * place[1],
                       metres * place[2]);
    text += "    -1\n";
    // A trace has at most 250 entries, and a 0 lifts the pen.
    constexpr std::size_t linesPerTrace = 80;
    std::vector<int> trace;
    for (std::size_t done = 0; const auto& [from, to] : geometry.lines) {
        trace.insert(trace.end(), {from, to, 0});
        if (++done % linesPerTrace != 0 && done < geometry.lines.size())
            continue;
        fmt::format_to(out, "    -1\n    82\n{:10}{:10}{:10}\nNONE\n", (done - 1) / linesPerTrace + 1,
                       trace.size(), 0);
        for (std::size_t index = 0; index < trace.size(); ++index)
            fmt::format_to(out, "{:10}{}", trace[index],
                           index % 8 == 7 || index + 1 == trace.size() ? "\n" : "");
        text += "    -1\n";
        trace.clear();
    }
    if (!geometry.faces.empty()) {
        constexpr int shellTriangle = 91;
        constexpr int shellQuadrilateral = 94;
        text += "    -1\n  2412\n";
        for (std::size_t number = 0; const auto& face : geometry.faces) {
            const std::span corners = cornersOf(face);
            fmt::format_to(out, "{:10}{:10}{:10}{:10}{:10}{:10}\n{:10}\n", ++number,
                           corners.size() == 3 ? shellTriangle : shellQuadrilateral, 1, 1, 7, corners.size(),
                           fmt::join(corners, ""));
        }
        text += "    -1\n";
    }
    stream << text;
}

void writeShapesUff(std::ostream& stream, const Outcome& outcome)
{
    enum {
        Structural = 1,
        NormalMode = 2,
        Translations = 2,
        WithRotations = 3,
        ComplexData = 5,
        Displacement = 8
    };
    // The header's third line names the program that made the data.
    stream << "    -1\n   151\nNONE\nMode shapes\npagefit\nNONE\nNONE\npagefit\nNONE\n    -1\n";
    writeGeometryUff(stream, geometryToWrite(outcome));
    const Shapes& shapes = outcome.shapes->shapes;
    const bool turns = std::ranges::any_of(shapes.points, [](Point point) { return point.axis() > 2; });
    const auto& files = outcome.analysis.files;
    for (std::size_t number = 1; number <= shapes.modes.size(); ++number) {
        const ModeShape& mode = shapes.modes[number - 1];
        if (!mode.physical)
            continue;
        std::string text = "    -1\n    55\n";
        for (const std::string& line :
             {fmt::format("Mode {}, {:.6g} Hz", number, mode.frequency),
              files.empty() ? std::string() : "Input: " + pathText(files.front().filename()),
              std::string(), // by custom, a date
              std::string("pagefit"),
              std::string(mode.massNormalised ? "Unit modal mass"
                                              : "The greatest value is 1; the modal mass is not known")})
            text += asciiField(line, 80) + '\n';
        const std::array<int, 6> form{Structural,   NormalMode,  turns ? WithRotations : Translations,
                                      Displacement, ComplexData, turns ? 6 : 3};
        text += fmt::format("{:10}\n{:10}{:10}{:10}{:10}\n", fmt::join(form, ""), 2, 4, 1, number);
        text += uffNumber(mode.frequency) + uffNumber(mode.massNormalised ? 1 : 0) + uffNumber(mode.damping) +
                uffNumber(0) + '\n';
        for (const auto& [node, motion] : motionOfNodes(shapes, mode)) {
            text += fmt::format("{:10}\n", node);
            for (std::size_t axis = 0; axis < (turns ? 6U : 3U); ++axis)
                text += uffNumber(motion.at(axis).real()) + uffNumber(motion.at(axis).imag()) +
                        (axis % 3 == 2 ? "\n" : "");
        }
        stream << text << "    -1\n";
    }
}

void writeShapesCsv(std::ostream& stream, const Outcome& outcome, CsvStyle style)
{
    const Shapes& shapes = outcome.shapes->shapes;
    const auto& geometry = outcome.input->structure.geometry;
    std::string text;
    for (const char* name : {"mode", "frequency", "damping", "mass_normalised", "node", "direction", "x", "y",
                             "z", "shape_re", "shape_im"})
        appendCsvText(text, name, style);
    endCsvLine(text);
    for (std::size_t number = 1; number <= shapes.modes.size(); ++number) {
        const ModeShape& mode = shapes.modes[number - 1];
        for (std::size_t index = 0; index < shapes.points.size() && mode.physical; ++index) {
            const auto [node, direction] = shapes.points[index];
            const Position place = geometry && geometry->nodes.contains(node) ? geometry->nodes.at(node)
                                                                              : Position{NAN, NAN, NAN};
            for (const double value :
                 {static_cast<double>(number), mode.frequency, mode.damping, mode.massNormalised ? 1.0 : 0.0,
                  static_cast<double>(node), static_cast<double>(direction), place[0], place[1], place[2],
                  mode.values[index].real(), mode.values[index].imag()})
                appendCsvNumber(text, value, style);
            endCsvLine(text);
        }
    }
    stream << text;
}

void writeShapesVtk(std::ostream& stream, const Outcome& outcome)
{
    const Shapes& shapes = outcome.shapes->shapes;
    const Geometry geometry = meshed(geometryToWrite(outcome));
    const std::size_t count = geometry.nodes.size();
    std::string text = fmt::format(
        "# vtk DataFile Version 3.0\npagefit: mode shapes\nASCII\nDATASET POLYDATA\nPOINTS {} double\n",
        count);
    const auto out = std::back_inserter(text);
    std::map<int, std::size_t> indices;
    for (const auto& [node, place] : geometry.nodes) {
        indices.emplace(node, indices.size());
        fmt::format_to(out, "{}\n", fmt::join(place, " "));
    }
    const auto addCells = [&](const char* kind, const auto& cells, const auto& nodesOf) {
        std::string list;
        std::size_t numbers = 0;
        for (const auto& cell : cells) {
            const std::span<const int> nodes = nodesOf(cell);
            numbers += 1 + nodes.size();
            list += std::to_string(nodes.size());
            for (const int node : nodes)
                list += fmt::format(" {}", indices.at(node));
            list += '\n';
        }
        if (numbers > 0)
            fmt::format_to(out, "{} {} {}\n{}", kind, cells.size(), numbers, list);
    };
    addCells("VERTICES", indices, [](const auto& node) { return std::span(&node.first, 1); });
    addCells("LINES", geometry.lines, [](const auto& line) { return std::span(line); });
    addCells("POLYGONS", geometry.faces, cornersOf);
    // Readers take only the first of several VECTORS unless they are told otherwise, but all arrays of a
    // FIELD.
    fmt::format_to(out, "POINT_DATA {0}\nFIELD shapes {1}\nnode 1 {0} int\n", count,
                   1 + 2 * std::ranges::count_if(shapes.modes, &ModeShape::physical));
    for (const auto& [node, index] : indices)
        fmt::format_to(out, "{}\n", node);
    for (std::size_t number = 1; number <= shapes.modes.size(); ++number) {
        const ModeShape& mode = shapes.modes[number - 1];
        if (!mode.physical)
            continue;
        auto motions = geometry.displacements(shapes.points, mode.values);
        for (const bool real : {true, false}) {
            fmt::format_to(out, "mode_{}_{:.5g}Hz_{} 3 {} double\n", number, mode.frequency,
                           real ? "re" : "im", count);
            for (const auto& [node, index] : indices)
                for (std::size_t axis = 0; axis < 3; ++axis)
                    fmt::format_to(out, "{}{}",
                                   real ? motions[node].at(axis).real() : motions[node].at(axis).imag(),
                                   axis == 2 ? '\n' : ' ');
        }
    }
    stream << text;
}

} // namespace pagefit
