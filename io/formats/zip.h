#pragma once

#include "io/formats/byte_source.h"

/// libzip hands out one stream an entry. Reading a stored entry on all threads takes its place in the
/// file.
namespace pagefit {

struct ZipEntry {
    std::string name;
    std::uint64_t offset = 0; ///< of the packed data
    std::uint64_t packedSize = 0;
    std::uint64_t size = 0;
    std::uint32_t checksum = 0;
    bool deflated = false;
};

[[nodiscard]] std::vector<ZipEntry> readZipDirectory(const InputFile& file);

/// The checksum is verified as soon as every byte has been read, in whatever order, or by finishReading.
[[nodiscard]] SharedBytes openZipEntry(SharedFile file, ZipEntry entry);

} // namespace pagefit
