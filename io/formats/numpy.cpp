#include "io/files/limits.h"
#include "io/files/paths.h"
#include "io/files/text.h"
#include "io/formats/format.h"
#include "io/formats/zip.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

constexpr std::string_view npyMagic = "\x93NUMPY";

struct NpyHeader {
    std::string type; ///< "<c16"; empty for records other than complex numbers
    bool fortranOrder = false;
    std::vector<std::size_t> shape;
    std::uint64_t dataOffset = 0;
};

/// What follows a key in the text of a Python dictionary.
std::string_view npyValue(std::string_view dictionary, std::string_view key)
{
    const std::size_t colon = dictionary.find(':', dictionary.rfind(key));
    return colon == std::string_view::npos ? std::string_view() : trimmed(dictionary.substr(colon + 1));
}

std::optional<std::vector<std::size_t>> parseNpyShape(std::string_view text)
{
    const std::size_t end = text.find(')');
    if (!text.starts_with('(') || end == std::string_view::npos)
        return std::nullopt;
    std::vector<std::string_view> words = splitAt(text.substr(1, end - 1), ',');
    if (words.back().empty())
        words.pop_back();
    std::vector<std::size_t> shape;
    for (std::string_view word : words) {
        word.remove_suffix(word.ends_with('L') ? 1 : 0); // Python 2
        const auto size = parseCount(word);
        if (!size || shape.size() == maxAxes)
            return std::nullopt;
        shape.push_back(*size);
    }
    return shape;
}

/// "<c16" for [('real', '<f8'), ('imag', '<f8')], as h5py hands out the complex numbers of MATLAB.
std::string complexTypeOfRecord(std::string_view fields)
{
    const std::vector<std::string_view> words = splitAt(fields.substr(0, fields.find(']')), '\'');
    if (words.size() != 9 || words[3] != words[7] || words[4] != "), (" || words[8] != ")" ||
        !(words[3].ends_with("f4") || words[3].ends_with("f8")))
        return {};
    const auto real = splitPartName("z_" + std::string(words[1]));
    const auto imaginary = splitPartName("z_" + std::string(words[5]));
    if (!real || !imaginary || real->imaginary || !imaginary->imaginary || real->whole != imaginary->whole)
        return {};
    return words[3][0] + std::string(words[3].ends_with('4') ? "c8" : "c16");
}

NpyHeader readNpyHeader(const ByteSource& bytes, std::uint64_t start, const std::string& name)
{
    const std::string what = fmt::format("the header of array '{}'", name);
    const std::string lead = bytes.readText(start, 8, what);
    if (!lead.starts_with(npyMagic) || lead[6] < 1 || lead[6] > 3)
        bytes.file->damaged(what + " is unreadable");
    const std::size_t sizeBytes = lead[6] == 1 ? 2 : 4;
    const std::string stored = bytes.readText(start + 8, sizeBytes, what) + std::string(2, '\0');
    const auto size = loadScalar<std::uint32_t>(reinterpret_cast<const std::byte*>(stored.data()));
    const std::string dictionary = bytes.readText(start + 8 + sizeBytes, size, what);

    const std::string_view type = npyValue(dictionary, "descr");
    const std::string_view order = npyValue(dictionary, "fortran_order");
    const auto shape = parseNpyShape(npyValue(dictionary, "shape"));
    if (type.empty() || !shape || !(order.starts_with("True") || order.starts_with("False")))
        bytes.file->damaged(what + " is unreadable");
    return {type[0] == '[' ? complexTypeOfRecord(type)
                           : std::string(type.substr(1, type.find(type[0], 1) - 1)),
            order.starts_with("True"), *shape, start + 8 + sizeBytes + size};
}

std::optional<ElementType> npyElementType(std::string_view type)
{
    if (type.size() < 3 || type.find_first_of("<>|=") != 0)
        return std::nullopt;
    const bool complex = type.substr(1) == "c8" || type.substr(1) == "c16";
    const std::size_t bytes = parseCount(type.substr(2)).value_or(0);
    const auto scalar = complex ? scalarOf('f', bytes / 2) : scalarOf(type[1], bytes);
    const auto order = type[0] == '>' ? std::endian::big : std::endian::little;
    return scalar ? std::optional(ElementType{*scalar, complex, order}) : std::nullopt;
}

/// The strings of a short text array.
std::vector<std::string> readNpyText(const ByteSource& bytes, const NpyHeader& header)
{
    const bool wide = header.type[1] == 'U';
    const std::size_t letters = parseCount(header.type.substr(2)).value_or(0);
    if (letters == 0 || letters > maxTextLength || bytes.file->product(header.shape, letters) > maxTextLength)
        return {};
    const std::size_t size = letters * (wide ? 4 : 1);
    std::vector<std::string> texts;
    for (std::size_t i = 0; i < bytes.file->product(header.shape); ++i) {
        std::string text = bytes.readText(header.dataOffset + i * size, size, "a text");
        if (wide)
            text = narrowText(
                std::string(header.type[0] == '>' ? "\0\0\xFE\xFF" : "\xFF\xFE\0\0", 4).append(text));
        texts.push_back(text.substr(0, text.find('\0')));
    }
    return texts;
}

SkippedItem skipNpy(const ByteSource& bytes, const NpyHeader& header, const std::string& name)
{
    switch (header.type.size() > 1 ? header.type[1] : 'V') {
    case 'O':
        return {name,
                "it holds pickled Python objects, which are never read. Save numpy.stack(...) of its pages"};
    case 'U':
    case 'S':
        return {name, "it is text", readNpyText(bytes, header)};
    case 'b':
        return {name, "it is logical"};
    case 'V':
        return {name, "it holds records. Save each field as an array of its own"};
    default:
        return {name, fmt::format("its type {} is not read. Save it as float64 or complex128", header.type)};
    }
}

/// Where an array that is skipped ends. The headers of objects and records do not say.
std::optional<std::uint64_t> endOfSkippedNpy(const ByteSource& bytes, const NpyHeader& header)
{
    if (header.type.size() < 3 || header.type[1] == 'O')
        return std::nullopt;
    const auto width = parseCount(header.type.substr(2, header.type.find('[') - 2));
    if (!width)
        return std::nullopt;
    const std::uint64_t size = bytes.file->product(
        std::vector<std::size_t>{bytes.file->product(header.shape), *width}, header.type[1] == 'U' ? 4 : 1);
    return header.dataOffset + std::min<std::uint64_t>(size, bytes.size());
}

/// Returns where the array ends, if that is known.
std::optional<std::uint64_t> listNpy(const SharedBytes& bytes, std::uint64_t start, const std::string& name,
                                     Source& source)
{
    const NpyHeader header = readNpyHeader(*bytes, start, name);
    const auto type = npyElementType(header.type);
    const ArrayInfo info{.name = name, .shape = header.shape, .columnMajor = header.fortranOrder};
    if (!type) {
        source.skipped.push_back(skipNpy(*bytes, header, name));
        if (header.type == "|b1")
            source.skipped.back().logical =
                makeStoredArray(info, bytes, {header.dataOffset, {Scalar::UInt8}});
        return endOfSkippedNpy(*bytes, header);
    }
    source.arrays.push_back(makeStoredArray(info, bytes, {header.dataOffset, *type}));
    return header.dataOffset + info.size() * type->bytes();
}

void listNpyFile(const SharedFile& file, Source& source, const Progress& /*progress*/)
{
    const SharedBytes bytes = wholeFile(file);
    const std::string stem = plainText(pathText(file->path().stem()));
    // numpy.save may be called several times on one open file.
    for (std::uint64_t start = 0, number = 1; start < file->size(); ++number) {
        if (number > maxListed)
            refuseAsTooMany(*file);
        if (file->size() - start < npyMagic.size() ||
            bytes->readText(start, npyMagic.size(), stem) != npyMagic)
            file->damaged("it is longer than its header states");
        const std::string name = number == 1 ? stem : fmt::format("{}#{}", stem, number);
        const auto end = listNpy(bytes, start, name, source);
        if (!end) {
            source.notes.push_back(fmt::format(
                "Any arrays that follow '{}' in its file are not listed, as its length is unknown.", name));
            return;
        }
        file->require(0, *end);
        start = *end;
    }
}

void listNpzFile(const SharedFile& file, Source& source, const Progress& /*progress*/)
{
    constexpr std::string_view extension = ".npy";
    // Small entries are verified at once, since they may steer the import without being read by it.
    constexpr std::uint64_t smallEntryBytes = 1 << 16;
    const std::vector<ZipEntry> entries = readZipDirectory(*file);
    for (const ZipEntry& entry : entries) {
        if (entry.name == "[Content_Types].xml" || entry.name == "content.xml")
            file->refuse(
                "this kind of workbook or office document is not read. Save the sheet as XLSX or CSV.");
        if (entry.name.ends_with('/') || entry.name.starts_with("__MACOSX/"))
            continue;
        if (!entry.name.ends_with(extension)) {
            source.skipped.push_back({entry.name, "it is not a NumPy array. Unpack the archive to open it"});
            continue;
        }
        const std::string name = plainText(entry.name.substr(0, entry.name.size() - extension.size()));
        listOrSkip(*file, source, name, [&] {
            const SharedBytes bytes = openZipEntry(file, entry);
            if (listNpy(bytes, 0, name, source).value_or(entry.size) != entry.size)
                file->damaged(fmt::format("array '{}' is longer than its header states", name));
            if (entry.size <= smallEntryBytes)
                bytes->finishReading();
        });
    }
}

} // namespace

extern const Format npyFormat{"NPY", [](const InputFile& file) { return file.head().starts_with(npyMagic); },
                              listNpyFile};

extern const Format npzFormat{"NPZ",
                              [](const InputFile& file) {
                                  return file.head().starts_with("PK\3\4") ||
                                         file.head().starts_with("PK\5\6");
                              },
                              listNpzFile};

} // namespace pagefit
