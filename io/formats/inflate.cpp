#include "io/formats/inflate.h"

#include <libdeflate.h>

#include <climits>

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

InflateStream::InflateStream(const InputFile& file, std::uint64_t offset, std::uint64_t packedSize)
    : m_file(file), m_offset(offset), m_end(offset + packedSize)
{
    if (inflateInit2(&m_stream, -MAX_WBITS) != Z_OK)
        throw std::bad_alloc();
}

std::size_t InflateStream::read(std::span<std::byte> bytes)
{
    std::size_t written = 0;
    for (int status = Z_OK; status == Z_OK && written < bytes.size();) {
        if (m_stream.avail_in == 0 && m_offset < m_end) {
            m_packed = m_file.read(m_offset, std::min<std::uint64_t>(m_end - m_offset, 1 << 16));
            m_offset += m_packed.size();
            m_stream.next_in = reinterpret_cast<Bytef*>(m_packed.data());
            m_stream.avail_in = static_cast<uInt>(m_packed.size());
        }
        m_stream.next_out = reinterpret_cast<Bytef*>(&bytes[written]);
        m_stream.avail_out = static_cast<uInt>(std::min<std::size_t>(bytes.size() - written, UINT_MAX));
        status = inflate(&m_stream, Z_NO_FLUSH);
        written = reinterpret_cast<std::byte*>(m_stream.next_out) - bytes.data();
    }
    m_position += written;
    return written;
}

} // namespace pagefit
