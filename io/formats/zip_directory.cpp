#include "io/files/limits.h"
#include "io/files/paths.h"
#include "io/formats/inflate.h"
#include "io/formats/zip.h"

#include <zip.h>

namespace pagefit {
namespace {

ZipEntry readZipEntry(const InputFile& file, std::FILE* stream, zip_t* archive, std::size_t index)
{
    zip_stat_t stat{};
    if (zip_stat_index(archive, index, ZIP_FL_ENC_RAW, &stat) != 0)
        file.damaged("its zip directory is unreadable");
    ZipEntry entry{stat.name, 0, stat.comp_size, stat.size, stat.crc, stat.comp_method == ZIP_CM_DEFLATE};
    if (stat.encryption_method != ZIP_EM_NONE || (stat.comp_method != ZIP_CM_STORE && !entry.deflated))
        file.refuse("the archive is encrypted, or packed in an unusual way. Save it again with no password, "
                    "as numpy.savez or a spreadsheet does.");
    if (entry.deflated ? entry.size / maxInflation > entry.packedSize : entry.size != entry.packedSize)
        file.damaged("its zip directory states an impossible size");
    if (entry.packedSize == 0)
        return entry;
    // libzip does not say where an entry lies, but its stream does once it has read the first byte. minizip
    // would say, but Debian 12's misreads the sizes in a ZIP64 archive.
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> packed(
        zip_fopen_index(archive, index, ZIP_FL_COMPRESSED), zip_fclose);
    if (char first = 0; !packed || zip_fread(packed.get(), &first, 1) != 1)
        file.damaged("an entry of its zip directory leads nowhere");
    entry.offset = ftello(stream) - 1;
    file.require(entry.offset, entry.packedSize, "an entry of the archive");
    // No checksum covers the name, but it stands before the data again.
    const std::uint64_t header = std::min<std::uint64_t>(entry.offset, entry.name.size() + 4096);
    if (asText(file.read(entry.offset - header, header)).find(entry.name) == std::string_view::npos)
        file.damaged("its zip directory disagrees with its contents");
    return entry;
}

} // namespace

std::vector<ZipEntry> readZipDirectory(const InputFile& file)
{
    std::FILE* stream = std::fopen(pathText(file.path()).c_str(), "rb");
    zip_source_t* source = zip_source_filep_create(stream, 0, -1, nullptr); // closes the stream
    const std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
        zip_open_from_source(source, ZIP_RDONLY, nullptr), zip_discard);
    if (!archive) {
        zip_source_free(source);
        file.refuse("the file is truncated or damaged: the zip directory at its end is unreadable. Copy or "
                    "save it again.");
    }
    const auto count = static_cast<std::size_t>(zip_get_num_entries(archive.get(), 0));
    if (count > maxListed)
        refuseAsTooMany(file);
    std::vector<ZipEntry> entries;
    while (entries.size() < count)
        entries.push_back(readZipEntry(file, stream, archive.get(), entries.size()));
    return entries;
}

} // namespace pagefit
