#include "io/files/limits.h"
#include "io/formats/deflate/inflate.h"
#include "io/formats/zip.h"

namespace pagefit {
namespace {

constexpr std::uint32_t zip64Marker = 0xFFFFFFFF;

struct ZipDirectoryPlace {
    std::uint64_t entries = 0;
    std::uint64_t size = 0;
    std::uint64_t offset = 0;
};

void expectZipSignature(const InputFile& file, ByteCursor& cursor, std::string_view signature)
{
    if (asText(cursor.take(signature.size())) != signature)
        file.damaged("its zip directory is unreadable");
}

ZipDirectoryPlace findZipDirectory(const InputFile& file)
{
    constexpr std::size_t endBytes = 22;
    constexpr std::size_t locatorBytes = 20;
    const std::uint64_t tailSize = std::min<std::uint64_t>(file.size(), locatorBytes + endBytes + 0xFFFF);
    const auto tail = file.read(file.size() - tailSize, tailSize);
    const std::size_t end =
        tailSize < endBytes ? std::string_view::npos : asText(tail).rfind("PK\5\6", tailSize - endBytes);
    if (end == std::string_view::npos)
        file.refuse("the file is truncated: the zip directory at its end is missing. Copy or save it again.");

    if (end >= locatorBytes && asText(tail).substr(end - locatorBytes).starts_with("PK\6\7")) {
        const auto record = file.read(loadScalar<std::uint64_t>(&tail[end - locatorBytes + 8]), 56);
        ByteCursor cursor(file, record);
        expectZipSignature(file, cursor, "PK\6\6");
        cursor.take(28);
        return {cursor.next<std::uint64_t>(), cursor.next<std::uint64_t>(), cursor.next<std::uint64_t>()};
    }
    ByteCursor cursor(file, Bytes(tail).subspan(end + 10));
    return {cursor.next<std::uint16_t>(), cursor.next<std::uint32_t>(), cursor.next<std::uint32_t>()};
}

void readZip64Sizes(const InputFile& file, Bytes extra, ZipEntry& entry)
{
    for (ByteCursor fields(file, extra); fields.left() >= 4;) {
        const auto id = fields.next<std::uint16_t>();
        ByteCursor field(file, fields.take(fields.next<std::uint16_t>()));
        for (std::uint64_t* value : {&entry.size, &entry.packedSize, &entry.offset})
            if (id == 1 && *value == zip64Marker)
                *value = field.next<std::uint64_t>();
    }
}

/// Each entry has a second header before its data. Comparing the two catches a damaged name.
std::uint64_t skipLocalHeader(const InputFile& file, const ZipEntry& entry)
{
    constexpr std::size_t fixedBytes = 30;
    const auto header = file.read(entry.offset, fixedBytes + entry.name.size());
    ByteCursor cursor(file, header);
    expectZipSignature(file, cursor, "PK\3\4");
    cursor.take(22);
    const std::size_t nameSize = cursor.next<std::uint16_t>();
    const std::size_t extraSize = cursor.next<std::uint16_t>();
    if (asText(cursor.take(nameSize)) != entry.name)
        file.damaged("its zip directory disagrees with its contents");
    return entry.offset + header.size() + extraSize;
}

ZipEntry readZipEntry(const InputFile& file, ByteCursor& cursor)
{
    ZipEntry entry;
    expectZipSignature(file, cursor, "PK\1\2");
    cursor.take(4);
    const auto flags = cursor.next<std::uint16_t>();
    const auto method = cursor.next<std::uint16_t>();
    cursor.take(4);
    entry.checksum = cursor.next<std::uint32_t>();
    entry.packedSize = cursor.next<std::uint32_t>();
    entry.size = cursor.next<std::uint32_t>();
    const auto nameSize = cursor.next<std::uint16_t>();
    const auto extraSize = cursor.next<std::uint16_t>();
    const auto commentSize = cursor.next<std::uint16_t>();
    cursor.take(8);
    entry.offset = cursor.next<std::uint32_t>();
    entry.name = asText(cursor.take(nameSize));
    readZip64Sizes(file, cursor.take(extraSize), entry);
    cursor.take(commentSize);

    entry.deflated = method == 8;
    if ((flags & 1) != 0 || (method != 0 && !entry.deflated))
        file.refuse("the archive is encrypted, or packed in a way that NumPy does not use. "
                    "Save it with numpy.savez or numpy.savez_compressed.");
    entry.offset = skipLocalHeader(file, entry);
    file.require(entry.offset, entry.packedSize, "an entry of the archive");
    if (entry.deflated ? entry.size / maxInflation > entry.packedSize : entry.size != entry.packedSize)
        file.damaged("its zip directory states an impossible size");
    return entry;
}

} // namespace

std::vector<ZipEntry> readZipDirectory(const InputFile& file)
{
    const ZipDirectoryPlace place = findZipDirectory(file);
    if (place.entries > maxListed)
        refuseAsTooMany(file);
    const auto directory = file.read(place.offset, place.size);
    ByteCursor cursor(file, directory);
    std::vector<ZipEntry> entries;
    while (entries.size() < place.entries)
        entries.push_back(readZipEntry(file, cursor));
    if (cursor.left() != 0)
        file.damaged("its zip directory holds more entries than it states");
    return entries;
}

} // namespace pagefit
