#include "io/files/text.h"
#include "io/formats/byte_source.h"
#include "io/formats/format.h"
#include "io/formats/workspace.h"

/// MAT files of version 4: for each matrix, five integers, a name and the numbers.
namespace pagefit {
namespace {

constexpr std::size_t mat4HeaderBytes = 20;

struct Mat4Header {
    enum class Kind { Numbers, Text, Sparse };

    ElementType type;
    Kind kind = Kind::Numbers;
    std::vector<std::size_t> shape;
    bool complex = false;
    std::size_t nameSize = 0;
};

std::optional<Mat4Header> parseMat4Header(Bytes bytes)
{
    using enum Scalar;
    static constexpr std::array scalars{Float64, Float32, Int32, Int16, UInt16, UInt8};
    for (const std::endian order : {std::endian::little, std::endian::big}) {
        const auto word = [&](std::size_t i) -> std::size_t {
            return loadScalar<std::uint32_t>(&bytes[4 * i], order);
        };
        // The decimal digits of the first word are the byte order, zero, the type and the kind.
        const std::size_t code = word(0);
        if (code / 100 == (order == std::endian::big ? 10 : 0) && code / 10 % 10 < scalars.size() &&
            code % 10 < 3 && word(3) < 2 && word(4) > 1 && word(4) < 256)
            return Mat4Header{{scalars[code / 10 % 10], false, order},
                              static_cast<Mat4Header::Kind>(code % 10),
                              {word(1), word(2)},
                              word(3) == 1,
                              word(4)};
    }
    return std::nullopt;
}

void listMat4File(const SharedFile& file, Source& source, const Progress& /*progress*/)
{
    const SharedBytes bytes = wholeFile(file);
    for (std::uint64_t position = 0; position < file->size();) {
        file->require(position, mat4HeaderBytes, "the header of a variable");
        const auto header = parseMat4Header(file->read(position, mat4HeaderBytes));
        if (!header)
            file->damaged("the header of a variable is unreadable");
        const std::string stored = bytes->readText(position + mat4HeaderBytes, header->nameSize, "a name");
        const std::string name = plainText(stored.substr(0, stored.find('\0')));
        position += mat4HeaderBytes + header->nameSize;

        const std::size_t partBytes = file->product(header->shape, header->type.bytes());
        const auto array = makeStoredArray(
            describeVariable(name, header->shape), bytes, {position, header->type},
            header->complex ? std::optional(StoredElements{position + partBytes, header->type})
                            : std::nullopt);
        array->info.blockwise = false;
        position += partBytes * (header->complex ? 2 : 1);
        listVariable(*file, name,
                     header->kind == Mat4Header::Kind::Numbers ? numericVariable(array)
                     : header->kind == Mat4Header::Kind::Text  ? textOfCodes(numericVariable(array))
                                                               : skippedVariable("sparse"),
                     source);
    }
}

bool isMat4File(const InputFile& file)
{
    const std::string_view head = file.head();
    const auto header =
        head.size() > mat4HeaderBytes ? parseMat4Header(std::as_bytes(std::span(head))) : std::nullopt;
    return header && head.find('\0', mat4HeaderBytes) == mat4HeaderBytes + header->nameSize - 1;
}

} // namespace

extern const Format mat4Format{"MAT v4", isMat4File, listMat4File};

} // namespace pagefit
