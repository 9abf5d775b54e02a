#include "io/formats/hdf5/number_type.h"
#include "io/formats/hdf5/walker.h"

namespace pagefit {
namespace {

Variable readOctaveMembers(Hdf5Walker& walker, hid_t group, Variable::Kind kind, const std::string& name,
                           std::size_t depth)
{
    Variable variable{.kind = kind};
    // A cell's elements are numbered with leading zeros, so their names sort in their order.
    for (const Hdf5Link& link : walker.links(group)) {
        if (kind == Variable::Kind::Cell && link.name == "dims")
            continue;
        if (kind == Variable::Kind::Struct)
            variable.fields.push_back(link.name);
        variable.children.push_back(readOctaveHdf5(walker, walker.open(group, link.name), name, depth + 1));
    }
    return variable;
}

Variable readOctaveRange(const InputFile& file, hid_t dataset)
{
    const Hdf5Handle type(file, H5Dget_type(dataset));
    const std::vector<Hdf5Member> members = hdf5Members(file, type);
    if (members.size() < 3 || liesOutsideHdf5(file, dataset) ||
        !hdf5Shape(file, Hdf5Handle(file, H5Dget_space(dataset))).empty())
        file.damaged("a range is unreadable");
    std::vector<std::byte> stored(H5Tget_size(type));
    checkHdf5(file, H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, stored.data()));
    std::array<double, 3> numbers{};
    for (std::size_t i = 0; i < numbers.size(); ++i)
        convertElements(&stored[members[i].offset], members[i].type, std::span(&numbers[i], 1));
    return rangeVariable(file, numbers[0], numbers[1], numbers[2]);
}

} // namespace

Variable readOctaveHdf5(Hdf5Walker& walker, hid_t group, const std::string& name, std::size_t depth)
{
    walker.visit(depth);
    const InputFile& file = *walker.file;
    const std::string type = firstText(hdf5TextsOfDataset(file, walker.open(group, "type")));
    if (hasHdf5Attribute(file, group, "OCTAVE_EMPTY_MATRIX"))
        return skippedVariable("empty");
    const auto value = [&] { return walker.open(group, "value"); };
    if (type == "cell")
        return readOctaveMembers(walker, value(), Variable::Kind::Cell, name, depth);
    if (type == "scalar struct")
        return readOctaveMembers(walker, value(), Variable::Kind::Struct, name, depth);
    if (type == "struct")
        return structArrayVariable(file,
                                   readOctaveMembers(walker, value(), Variable::Kind::Struct, name, depth));
    if (type == "range" || type == "double_range")
        return readOctaveRange(file, value());
    if (!isNumericOctaveType(type) && !type.ends_with("string"))
        return skippedVariable(classOfOctaveType(type));
    Variable variable =
        describeHdf5Dataset(walker.file, value(), name, Hdf5Axes::Reversed, walker.source.notes);
    return type.ends_with("string") ? textOfCodes(variable) : variable;
}

} // namespace pagefit
