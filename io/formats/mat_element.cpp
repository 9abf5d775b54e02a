#include "io/formats/mat_element.h"

#include "io/files/limits.h"
#include "io/files/text.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

enum class MatClass { Cell = 1, Struct, Object, Char, Sparse, Double, UInt64 = 15, Function, Opaque };

struct MatElement {
    std::uint32_t type = 0;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

std::optional<Scalar> matStoredScalar(std::uint32_t type)
{
    using enum Scalar;
    static constexpr std::array<std::optional<Scalar>, 14> scalars{
        std::nullopt, Int8,         UInt8,   Int16,        UInt16,       Int32, UInt32,
        Float32,      std::nullopt, Float64, std::nullopt, std::nullopt, Int64, UInt64};
    return type < scalars.size() ? scalars[type] : std::nullopt;
}

Scalar matClassScalar(MatClass numericClass)
{
    using enum Scalar;
    static constexpr std::array scalars{Float64, Float32, Int8,   UInt8, Int16,
                                        UInt16,  Int32,   UInt32, Int64, UInt64};
    return scalars.at(static_cast<std::size_t>(numericClass) - static_cast<std::size_t>(MatClass::Double));
}

/// Walks through the elements inside one matrix element.
class MatMatrixParser {
public:
    MatMatrixParser(SharedBytes bytes, std::endian order, std::uint64_t begin, std::uint64_t end,
                    std::string_view outerName = {}, std::size_t depth = 0)
        : m_bytes(std::move(bytes)), m_file(*m_bytes->file), m_order(order), m_position(begin), m_end(end),
          m_name(outerName), m_depth(depth)
    {
        if (depth > maxNesting)
            refuseAsTooDeep(m_file);
    }

    NamedVariable parse()
    {
        if (m_position == m_end)
            return {{}, skippedVariable("empty")};
        const std::vector<std::size_t> flags = nextIntegers();
        const auto matClass = static_cast<MatClass>(flags[0] & 0xFF);
        if (matClass != MatClass::Opaque)
            m_shape = nextIntegers();
        const std::string name = plainText(nextText());
        if (m_name.empty())
            m_name = name;
        constexpr std::size_t complexFlag = 0x800;
        constexpr std::size_t logicalFlag = 0x200;
        Variable contents = parseContents(matClass, (flags[0] & complexFlag) != 0);
        if (name.empty() && m_depth == 0 && contents.array)
            return {name, {}, [store = *this]() mutable { return store.parseStore(); }};
        return {name, (flags[0] & logicalFlag) != 0 ? logicalVariable(contents) : std::move(contents)};
    }

private:
    [[noreturn]] void damaged(std::string_view cause) const
    {
        m_file.damaged(
            fmt::format("{} {}", m_name.empty() ? "a variable" : "variable '" + m_name + "'", cause));
    }

    MatElement nextElement()
    {
        if (m_end - m_position < matTagBytes)
            damaged("ends too soon");
        std::array<std::byte, matTagBytes> tag;
        m_bytes->read(m_position, tag);
        const auto first = loadScalar<std::uint32_t>(tag.data(), m_order);
        m_position += matTagBytes;
        // An element of up to four bytes shares its tag's eight.
        if (first >> 16 != 0) {
            if (first >> 16 > 4)
                damaged("has an unreadable tag");
            return {first & 0xFFFF, m_position - 4, first >> 16};
        }
        const MatElement element{first, m_position, loadScalar<std::uint32_t>(&tag[4], m_order)};
        if (element.size > m_end - m_position)
            damaged("is shorter than it states");
        m_position = std::min(m_end, m_position + (element.size + 7) / 8 * 8);
        return element;
    }

    std::string textOf(MatElement element) const
    {
        return m_bytes->readText(element.offset, element.size, "a name");
    }
    std::string nextText() { return textOf(nextElement()); }

    std::vector<std::size_t> nextIntegers()
    {
        const MatElement element = nextElement();
        const auto scalar = matStoredScalar(element.type);
        if ((scalar != Scalar::Int32 && scalar != Scalar::UInt32) || element.size < 4 ||
            element.size > 4 * maxAxes)
            damaged("has an unreadable header");
        const std::string stored = textOf(element);
        std::vector<std::size_t> integers;
        for (ByteCursor cursor(m_file, std::as_bytes(std::span(stored)), m_order); cursor.left() > 0;)
            integers.push_back(cursor.next<std::uint32_t>());
        return integers;
    }

    Variable parseContents(MatClass matClass, bool complex)
    {
        switch (matClass) {
        case MatClass::Cell:
            return {.kind = Variable::Kind::Cell, .children = parseChildren(1)};
        case MatClass::Struct:
            return parseStruct();
        case MatClass::Char:
            return parseText();
        case MatClass::Sparse:
            return skippedVariable("sparse");
        case MatClass::Function:
            return skippedVariable("function_handle");
        case MatClass::Opaque:
            return parseOpaque();
        case MatClass::Object: {
            const std::string className = nextText();
            return isPlainObject(className) ? parseStruct() : skippedVariable(className);
        }
        default:
            if (matClass < MatClass::Double || matClass > MatClass::UInt64)
                damaged("has an unknown class");
            return parseNumbers(matClass, complex);
        }
    }

    Variable parseOpaque()
    {
        const bool stored = nextText() == "MCOS";
        const std::string className = nextText();
        if (!stored || m_end - m_position < matTagBytes)
            return skippedVariable(className);
        m_shape = {1};
        Variable contents = std::move(parseChildren(1).front());
        return className == "FileWrapper__" ? contents : objectVariable(className, contents);
    }

    /// After eight bytes of version and byte order, a struct has a field for each system of objects.
    Variable parseStore()
    {
        m_position = m_numbers.offset + std::min<std::uint64_t>(8, m_numbers.size);
        m_end = m_numbers.offset + m_numbers.size;
        m_shape = {1};
        Variable systems = std::move(parseChildren(1).front());
        const auto field =
            static_cast<std::size_t>(std::ranges::find(systems.fields, "MCOS") - systems.fields.begin());
        return field < std::min(systems.fields.size(), systems.children.size())
                   ? std::move(systems.children[field])
                   : Variable();
    }

    /// MATLAB stores doubles in a smaller type where that loses nothing.
    StoredElements nextNumbers()
    {
        const MatElement element = m_numbers = nextElement();
        const auto scalar = matStoredScalar(element.type);
        if (!scalar)
            damaged("has an unknown type");
        const ElementType type{*scalar, false, m_order};
        if (element.size != m_file.product(m_shape, type.bytes()))
            damaged("does not hold as many numbers as its size states");
        return {element.offset, type};
    }

    Variable parseNumbers(MatClass matClass, bool complex)
    {
        if (m_file.product(m_shape) == 0)
            return skippedVariable("empty");
        ArrayInfo info = describeVariable(m_name, m_shape);
        info.type = ElementType{matClassScalar(matClass)}.name();
        const StoredElements real = nextNumbers();
        const auto imaginary = complex ? std::optional(nextNumbers()) : std::nullopt;
        if (m_end - m_position >= matTagBytes)
            damaged("holds more than its header states");
        auto array = makeStoredArray(std::move(info), m_bytes, real, imaginary);
        array->info.blockwise = false;
        return numericVariable(std::move(array));
    }

    Variable parseText()
    {
        if (const std::size_t letters = m_file.product(m_shape); letters == 0 || letters > maxTextLength)
            return textVariable();
        constexpr std::uint32_t utf16Type = 17;
        const MatElement element = nextElement();
        const bool wide = element.type == utf16Type || matStoredScalar(element.type) == Scalar::UInt16;
        const char* mark = m_order == std::endian::big ? "\xFE\xFF" : "\xFF\xFE";
        return charMatrixVariable(textOf(element), m_shape, wide ? mark : nullptr);
    }

    Variable parseStruct()
    {
        const std::size_t nameLength = nextIntegers()[0];
        const std::string names = nextText();
        if (!names.empty() && (nameLength == 0 || names.size() % nameLength != 0))
            damaged("has unreadable field names");
        Variable variable{.kind = Variable::Kind::Struct};
        for (std::size_t start = 0; start < names.size(); start += nameLength) {
            const std::string_view padded = std::string_view(names).substr(start, nameLength);
            variable.fields.emplace_back(padded.substr(0, padded.find('\0')));
            if (variable.fields.size() > maxListed)
                refuseAsTooMany(m_file);
        }
        variable.children = parseChildren(variable.fields.size());
        return variable;
    }

    std::vector<Variable> parseChildren(std::size_t perElement)
    {
        const std::size_t count = m_file.product(m_shape, perElement);
        if (count > (m_end - m_position) / matTagBytes)
            damaged("does not hold as many elements as its size states");
        m_file.requireMemory(count * (sizeof(Variable) + sizeof(Array)), "its cells and structs");
        std::vector<Variable> children;
        while (children.size() < count) {
            const MatElement element = nextElement();
            if (element.type != matMatrixType)
                damaged("holds an unreadable element");
            MatMatrixParser child(m_bytes, m_order, element.offset, element.offset + element.size, m_name,
                                  m_depth + 1);
            children.push_back(child.parse().variable);
        }
        return children;
    }

    SharedBytes m_bytes;
    const InputFile& m_file;
    std::endian m_order;
    std::uint64_t m_position;
    std::uint64_t m_end;
    std::string m_name; ///< of the outermost variable
    std::size_t m_depth;
    std::vector<std::size_t> m_shape;
    MatElement m_numbers; ///< the last that were found
};

} // namespace

NamedVariable parseMatMatrix(const SharedBytes& bytes, std::endian order, std::uint64_t begin,
                             std::uint64_t end)
{
    return MatMatrixParser(bytes, order, begin, end).parse();
}

} // namespace pagefit
