#include "io/formats/objects/store.h"

#include "io/files/limits.h"
#include "io/files/text.h"
#include "io/formats/elements.h"

#include <algorithm>

namespace pagefit {
namespace {

/// About a hundred bytes for each object, so this holds six times the arrays that a file may list.
constexpr std::size_t longestObjectDirectory = 64 << 20;

std::vector<double> numbersOfVariable(const Array& array)
{
    std::vector<double> numbers(array.info.size());
    array.readReal(0, numbers);
    return numbers;
}

} // namespace

template <class List>
const auto& ObjectStore::entryOf(const List& list, std::size_t index) const
{
    if (index >= list.size())
        m_file.damaged("an object refers to something that the file lacks");
    return list[index];
}

ObjectStore::ObjectStore(const InputFile& file, Variable cells) : m_file(file), m_cells(std::move(cells))
{
    const std::shared_ptr<Array> directory = m_cells.children.empty() ? nullptr : m_cells.children[0].array;
    if (!directory || directory->info.type != "uint8" || directory->info.size() > longestObjectDirectory)
        file.damaged("the properties of its objects are missing");
    file.requireMemory(directory->info.size() * sizeof(Variable) / 2, "its objects");
    std::vector<std::byte> bytes;
    for (const double number : numbersOfVariable(*directory))
        bytes.push_back(static_cast<std::byte>(number >= 0 && number < 256 ? static_cast<int>(number) : 0));

    ByteCursor header(file, bytes);
    if (const auto version = header.next<std::uint32_t>(); version < 2 || version > 4)
        file.refuse(
            "its objects are saved in a way that pagefit does not know. Save their numbers as plain arrays.");
    const std::size_t names = header.next<std::uint32_t>();
    // The names, the classes, the blocks of saveobj(), the objects and their plain blocks follow each other.
    constexpr std::size_t headerBytes = 40;
    std::array<Bytes, 5> regions;
    for (std::size_t begin = headerBytes; Bytes & region : regions) {
        const std::size_t end = header.next<std::uint32_t>();
        if (end < begin || end > bytes.size())
            file.damaged("the directory of its objects is unreadable");
        region = Bytes(bytes).subspan(begin, end - begin);
        begin = end;
    }
    m_names.push_back(textVariable({""}));
    for (const std::string_view name : splitAt(asText(regions[0]), '\0'))
        if (m_names.size() <= names)
            m_names.push_back(textVariable({std::string(name)}));
    for (ByteCursor cursor(file, regions[1]); cursor.left() > 0; cursor.take(8)) {
        const std::string& package = entryOf(m_names, cursor.next<std::uint32_t>()).texts[0];
        const std::string& name = entryOf(m_names, cursor.next<std::uint32_t>()).texts[0];
        constexpr std::size_t longestName = 256;
        m_classes.push_back(package.substr(0, longestName) + (package.empty() ? "" : ".") +
                            name.substr(0, longestName));
    }
    m_saved = readBlocks(regions[2]);
    m_plain = readBlocks(regions[4]);
    for (ByteCursor cursor(file, regions[3]); cursor.left() > 0; cursor.take(4)) {
        Object& object = m_objects.emplace_back(Object{cursor.next<std::uint32_t>()});
        cursor.take(8);
        object.saved = cursor.next<std::uint32_t>();
        object.plain = cursor.next<std::uint32_t>();
    }
}

/// A block is a count, then a name, a kind and a value for each property, filled up to eight bytes.
std::vector<ObjectStore::Properties> ObjectStore::readBlocks(Bytes region)
{
    constexpr std::uint32_t aName = 0;
    constexpr std::uint32_t aCell = 1;
    constexpr std::size_t firstValue = 2;
    std::vector<Properties> blocks;
    for (ByteCursor cursor(m_file, region); cursor.left() > 0;) {
        Properties& block = blocks.emplace_back();
        const auto count = cursor.next<std::uint32_t>();
        for (std::uint32_t property = 0; property < count; ++property) {
            const std::size_t name = cursor.next<std::uint32_t>();
            const auto kind = cursor.next<std::uint32_t>();
            const std::size_t value = cursor.next<std::uint32_t>();
            // The third kind is a flag, of which none matters here.
            if (kind == aName || kind == aCell)
                block.emplace_back(name, kind == aName ? &entryOf(m_names, value)
                                                       : &entryOf(m_cells.children, value + firstValue));
        }
        cursor.take(count % 2 == 0 ? 4 : 0);
    }
    return blocks;
}

/// A mark, the number of axes, their sizes, the objects, and their class.
std::vector<std::size_t> ObjectStore::objectsIn(const Variable& variable) const
{
    constexpr double mark = 0xDD000000;
    constexpr std::size_t shortest = 6;
    const std::shared_ptr<Array>& array = variable.reference ? variable.reference : variable.array;
    if (!array || array->info.type != "uint32" || array->info.size() < shortest ||
        array->info.size() > maxListed)
        return {};
    const std::vector<double> numbers = numbersOfVariable(*array);
    if (numbers[0] != mark || !(numbers[1] >= 2 && numbers[1] + 3 < static_cast<double>(numbers.size())))
        return {};
    std::vector<std::size_t> objects;
    for (std::size_t at = 2 + static_cast<std::size_t>(numbers[1]); at + 1 < numbers.size(); ++at)
        objects.push_back(numbers[at] >= 0 && numbers[at] < mark ? static_cast<std::size_t>(numbers[at]) : 0);
    return objects;
}

const std::string& ObjectStore::classOf(std::size_t object) const
{
    return entryOf(m_classes, entryOf(m_objects, object).type);
}

std::vector<std::pair<std::string, const Variable*>> ObjectStore::propertiesOf(std::size_t object) const
{
    const Object& entry = entryOf(m_objects, object);
    std::vector<std::pair<std::string, const Variable*>> properties;
    for (const auto& [name, value] :
         entry.saved != 0 ? entryOf(m_saved, entry.saved) : entryOf(m_plain, entry.plain))
        properties.emplace_back(entryOf(m_names, name).texts[0].substr(0, 64), value);
    if (const std::vector<Variable>& defaults = m_cells.children.back().children;
        entry.type < defaults.size())
        for (std::size_t field = 0;
             field < std::min(defaults[entry.type].fields.size(), defaults[entry.type].children.size());
             ++field)
            properties.emplace_back(defaults[entry.type].fields[field],
                                    &defaults[entry.type].children[field]);
    return properties;
}

} // namespace pagefit
