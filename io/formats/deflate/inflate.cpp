#include "io/formats/deflate/inflate.h"

#include <libdeflate.h>

namespace pagefit {

std::optional<std::size_t> inflateWhole(Bytes packed, std::span<std::byte> unpacked)
{
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!inflater)
        throw std::bad_alloc();
    std::size_t used = 0;
    std::size_t written = 0;
    const auto result = libdeflate_zlib_decompress_ex(inflater.get(), packed.data(), packed.size(),
                                                      unpacked.data(), unpacked.size(), &used, &written);
    constexpr std::size_t longestPadding = 7;
    if (result != LIBDEFLATE_SUCCESS || packed.size() - used > longestPadding)
        return std::nullopt;
    return written;
}

} // namespace pagefit
