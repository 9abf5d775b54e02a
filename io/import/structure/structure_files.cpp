#include "io/import/structure/structure_files.h"

#include "compute/response/units.h"
#include "io/files/paths.h"
#include "io/files/text.h"
#include "io/formats/open_source.h"
#include "io/import/response/parts.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cmath>

namespace pagefit {
namespace {

/// The node, x, y and perhaps z, if the arrays of a file are these and no more.
Arrays namedCoordinates(const Arrays& arrays)
{
    Arrays columns(arrays.size() == 3 || arrays.size() == 4 ? arrays.size() : 0);
    for (std::size_t index = 0; index < columns.size(); ++index) {
        const std::string name = lettersOf(lastNamePart(nameWithinFile(arrays[index]->info)));
        const std::size_t column = name.starts_with("node")         ? 0
                                   : isAmong(name, {"x", "y", "z"}) ? name[0] - 'x' + 1
                                                                    : SIZE_MAX;
        if (column >= columns.size() || columns[column] ||
            arrays[index]->info.size() != arrays[0]->info.size())
            return {};
        columns[column] = arrays[index];
    }
    return columns;
}

/// From columns, or from one matrix of them.
Geometry geometryOfTable(const Arrays& table)
{
    const ArrayInfo& first = table.front()->info;
    const auto refuse = [&](const std::string& cause) {
        throw InputError(pathText(first.file) + ": " + cause);
    };
    const std::size_t nodes = table.size() == 1 ? first.shape[0] : first.size();
    if (nodes > Geometry::most)
        refuse(fmt::format("it holds more than {} nodes. Export fewer.", Geometry::most));
    Geometry geometry{.unit = table.back()->info.unit};
    std::array<std::vector<double>, 4> columns;
    columns.fill(std::vector<double>(nodes));
    for (std::size_t index = 0; index < table.size(); ++index) {
        const std::vector<double> values = valuesOf<double>(*table[index]);
        const double factor = index == 0 ? 1 : conversion(table[index]->info.unit, geometry.unit).value_or(1);
        const std::size_t width = values.size() / nodes;
        for (std::size_t at = 0; at < values.size(); ++at)
            columns.at(index + (first.columnMajor
                                    ? at / nodes
                                    : at % width))[first.columnMajor ? at % nodes : at / width] =
                factor * values[at];
    }
    for (std::size_t row = 0; row < nodes; ++row) {
        const double node = columns[0][row];
        const Position place{columns[1][row], columns[2][row], columns[3][row]};
        if (!(node >= 0 && node <= INT_MAX && node == std::floor(node) &&
              std::isfinite(place[0] + place[1] + place[2])))
            refuse(fmt::format("row {} should hold the whole number of a node, and its place. Correct it.",
                               row + 1));
        if (!geometry.nodes.try_emplace(static_cast<int>(node), place).second)
            refuse(fmt::format("node {} is listed twice. Keep one of the two.", node));
    }
    return geometry;
}

[[noreturn]] void refuseAsLacking(const Source& source, std::string_view sentences)
{
    if (const auto damaged = std::ranges::find_if(source.skipped, &SkippedItem::damaged);
        damaged != source.skipped.end())
        refuseSkipped(source, *damaged);
    throw InputError(fmt::format("{}: {}", filesText(source), sentences));
}

Geometry readGeometry(const std::filesystem::path& file, const Progress& progress)
{
    Source source = openSource({file}, progress);
    takeGeometryTables(source);
    if (!source.geometry.nodes.empty())
        return std::move(source.geometry);
    // Without those names, the order tells.
    const Arrays& arrays = source.arrays;
    const bool matrix =
        arrays.size() == 1 && arrays[0]->info.shape.size() == 2 && arrays[0]->info.shape[1] == 4;
    const bool columns = arrays.size() == 4 && std::ranges::all_of(arrays, [&](const auto& array) {
                             return array->info.size() == arrays[0]->info.size();
                         });
    if ((!matrix && !columns) || arrays[0]->info.size() == 0)
        refuseAsLacking(
            source,
            "this is no geometry. That is UFF with a dataset 15 or 2411, or a table of node, x, y and z.");
    return geometryOfTable(arrays);
}

Shapes readShapes(const std::filesystem::path& file, const Progress& progress)
{
    Source source = openSource({file}, progress);
    if (!source.shapes.modes.empty())
        return std::move(source.shapes);
    const auto valuesNamed = [&]<class Value>(const char* name, Value /*kind*/) {
        const auto array = std::ranges::find_if(
            source.arrays, [&](const auto& each) { return splitScope(each->info.name).leaf == name; });
        return array != source.arrays.end() ? valuesOf<Value>(**array) : std::vector<Value>();
    };
    const std::vector values = valuesNamed("point_shape", Complex());
    const std::vector nodes = valuesNamed("node", 0.0);
    const std::vector directions = valuesNamed("direction", 0.0);
    const std::vector frequencies = valuesNamed("frequency", 0.0);
    const std::vector dampings = valuesNamed("damping", 0.0);
    const auto isWhole = [](double number) { return std::abs(number) <= INT_MAX; };
    if (values.empty() || values.size() != nodes.size() * frequencies.size() ||
        directions.size() != nodes.size() || dampings.size() != frequencies.size() ||
        !std::ranges::all_of(nodes, isWhole) || !std::ranges::all_of(directions, isWhole))
        refuseAsLacking(source, "it holds no shapes. Those are datasets 55 of UFF, or a model that pagefit "
                                "wrote as MAT, NPZ or HDF5.");
    Shapes shapes;
    for (std::size_t point = 0; point < nodes.size(); ++point)
        shapes.points.push_back({static_cast<int>(nodes[point]), static_cast<int>(directions[point])});
    for (std::size_t mode = 0; mode < frequencies.size(); ++mode)
        shapes.modes.push_back({frequencies[mode],
                                dampings[mode],
                                {&values[mode * nodes.size()], values.data() + (mode + 1) * nodes.size()}});
    return shapes;
}

} // namespace

void takeGeometryTables(Source& source)
{
    std::map<std::filesystem::path, Arrays> byFile;
    for (const auto& array : source.arrays)
        byFile[array->info.file].push_back(array);
    for (const auto& ofFile : byFile)
        if (const Arrays table = namedCoordinates(ofFile.second);
            !table.empty() && table[0]->info.size() > 0) {
            source.geometry.add(geometryOfTable(table));
            std::erase_if(source.arrays, [&](const auto& array) { return array->info.file == ofFile.first; });
            std::erase_if(source.columns,
                          [&](const auto& column) { return column->info.file == ofFile.first; });
        }
}

Specimen readStructure(const Source& source, const StructureChoice& choice, const Progress& progress)
{
    Specimen structure;
    if (!choice.geometry.empty() || !source.geometry.nodes.empty())
        structure.geometry = std::make_shared<const Geometry>(
            choice.geometry.empty() ? source.geometry : readGeometry(choice.geometry, progress));
    if (!choice.otherShapes.empty())
        structure.otherShapes = std::make_shared<const Shapes>(readShapes(choice.otherShapes, progress));
    return structure;
}

} // namespace pagefit
