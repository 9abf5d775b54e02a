#include "compute/base/build_info.h"
#include "compute/base/errors.h"
#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/results/writers/writers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <ostream>

namespace pagefit {
namespace {

enum class MatOutType : std::uint32_t {
    Int8 = 1,
    UInt8 = 2,
    Int32 = 5,
    UInt32 = 6,
    Double = 9,
    Matrix = 14,
    Utf16 = 17
};
enum class MatOutClass : std::uint32_t {
    Struct = 2,
    Char = 4,
    Double = 6,
    ComplexDouble = 0x806,
    Logical = 0x209
};

/// A tagged element whose size is known before any of it is written.
struct MatOutElement {
    MatOutType type;
    std::size_t bytes;
    std::function<void(std::ostream&)> writeContent;

    /// Up to four bytes share eight with a short tag. Readers insist on that for a struct's name length.
    [[nodiscard]] bool isSmall() const { return bytes > 0 && bytes <= 4; }
    [[nodiscard]] std::size_t padding() const { return isSmall() ? 4 - bytes : (8 - bytes % 8) % 8; }
    [[nodiscard]] std::size_t totalBytes() const { return (isSmall() ? 4 : 8) + bytes + padding(); }
};

template <class Range>
void writeRawValues(std::ostream& stream, const Range& values)
{
    stream.write(reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes());
}

void writeMatElement(std::ostream& stream, const MatOutElement& element)
{
    const auto type = static_cast<std::uint32_t>(element.type);
    const auto bytes = static_cast<std::uint32_t>(element.bytes);
    writeRawValues(stream, element.isSmall() ? std::vector{bytes << 16U | type} : std::vector{type, bytes});
    element.writeContent(stream);
    writeRawValues(stream, std::string(element.padding(), '\0'));
}

template <class Range>
MatOutElement matValues(MatOutType type, const Range& values)
{
    return {type, std::span(values).size_bytes(),
            [values](std::ostream& stream) { writeRawValues(stream, values); }};
}

MatOutElement matMatrix(const std::string& name, MatOutClass kind, const std::vector<std::size_t>& sizes,
                        std::vector<MatOutElement> parts)
{
    parts.insert(parts.begin(),
                 {matValues(MatOutType::UInt32, std::array{static_cast<std::uint32_t>(kind), 0U}),
                  matValues(MatOutType::Int32, std::vector<std::int32_t>(sizes.begin(), sizes.end())),
                  matValues(MatOutType::Int8, name)});
    std::size_t bytes = 0;
    for (const MatOutElement& part : parts)
        bytes += part.totalBytes();
    return {MatOutType::Matrix, bytes, [parts](std::ostream& stream) {
                for (const MatOutElement& part : parts)
                    writeMatElement(stream, part);
            }};
}

/// convert(value) of every value, a chunk at a time.
template <class T, class Convert>
MatOutElement matConverted(MatOutType type, std::span<const T> values, Convert convert,
                           const BytesWritten& written)
{
    using Stored = std::invoke_result_t<Convert, T>;
    return {type, values.size() * sizeof(Stored), [values, convert, &written](std::ostream& stream) {
                constexpr std::size_t chunkSize = 65536;
                std::vector<Stored> chunk;
                for (std::size_t first = 0; first < values.size(); first += chunkSize) {
                    chunk.resize(std::min(chunkSize, values.size() - first));
                    std::ranges::transform(values.subspan(first, chunk.size()), chunk.begin(), convert);
                    writeRawValues(stream, chunk);
                    written(chunk.size() * std::min(sizeof(Stored), sizeof(T)));
                }
            }};
}

/// Whole numbers become doubles too, because arithmetic on MATLAB's integer classes rounds.
MatOutElement matArray(const std::string& name, const DatasetArray& array, const BytesWritten& written)
{
    std::vector<std::size_t> sizes = array.pageShape.empty() ? std::vector<std::size_t>{1} : array.pageShape;
    sizes.push_back(array.pages());
    return std::visit(
        [&]<class T>(std::span<const T> values) {
            const auto doubles = [&](auto convert) {
                return matConverted(MatOutType::Double, values, convert, written);
            };
            if constexpr (std::is_same_v<T, Complex>)
                return matMatrix(name, MatOutClass::ComplexDouble, sizes,
                                 {doubles([](T value) { return value.real(); }),
                                  doubles([](T value) { return value.imag(); })});
            else if constexpr (std::is_same_v<T, Flag>)
                return matMatrix(name, MatOutClass::Logical, sizes,
                                 {matConverted(
                                     MatOutType::UInt8, values, [](T value) { return value; }, written)});
            else
                return matMatrix(name, MatOutClass::Double, sizes,
                                 {doubles([](T value) { return static_cast<double>(value); })});
        },
        array.values);
}

MatOutElement matText(const std::string& name, const std::string& text)
{
    const std::u16string letters = pathFromText(text).u16string();
    return matMatrix(name, MatOutClass::Char, {letters.empty() ? 0U : 1U, letters.size()},
                     {matValues(MatOutType::Utf16, letters)});
}

/// The struct of all but the first array.
MatOutElement matStructOfRest(const Dataset& dataset, const BytesWritten& written)
{
    constexpr std::uint32_t nameBytes = 32;
    std::string names;
    std::vector<MatOutElement> parts;
    const auto add = [&](const std::string& name, MatOutElement field) {
        names += name + std::string(nameBytes - name.size(), '\0');
        parts.push_back(std::move(field));
    };
    for (const DatasetArray& array : std::span(dataset.arrays).subspan(1))
        add(array.name, matArray("", array, written));
    for (const NamedText& text : dataset.texts)
        add(text.name, matText("", text.text));
    parts.insert(parts.begin(),
                 {matValues(MatOutType::Int32, std::array{nameBytes}), matValues(MatOutType::Int8, names)});
    return matMatrix(dataset.matStruct, MatOutClass::Struct, {1, 1}, parts);
}

std::vector<MatOutElement> matVariables(const Dataset& dataset, const BytesWritten& written)
{
    if (!dataset.matStruct.empty())
        return {matArray(dataset.arrays.front().name, dataset.arrays.front(), written),
                matStructOfRest(dataset, written)};
    std::vector<MatOutElement> variables;
    variables.reserve(dataset.arrays.size() + dataset.texts.size());
    for (const DatasetArray& array : dataset.arrays)
        variables.push_back(matArray(array.name, array, written));
    for (const NamedText& text : dataset.texts)
        variables.push_back(matText(text.name, text.text));
    return variables;
}

} // namespace

void writeMat(StagedFiles& files, const std::filesystem::path& path, const Dataset& dataset,
              const BytesWritten& written)
{
    const std::vector<MatOutElement> variables = matVariables(dataset, written);
    for (const MatOutElement& variable : variables)
        if (variable.bytes > std::numeric_limits<std::int32_t>::max())
            throw InputError(pathText(path) + ": a variable in a MAT file holds at most 2 GB, which is too "
                                              "little here. Write .h5 or .npz, or take fewer pages.");
    files.write(path, [&](std::ostream& stream) {
        stream << fmt::format("{:<116}", fmt::format("MATLAB 5.0 MAT-file, written by pagefit {}", version))
               << std::string(9, '\0') << "\x01IM";
        for (const MatOutElement& variable : variables)
            writeMatElement(stream, variable);
    });
}

} // namespace pagefit
