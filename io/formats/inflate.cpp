#include "io/formats/inflate.h"

#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>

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

InflateStream::InflateStream(const InputFile& file, std::uint64_t offset, std::uint64_t packedSize,
                             Wrapper wrapper)
    : m_file(file), m_offset(offset), m_unread(packedSize),
      m_packed(std::min<std::uint64_t>(packedSize, 1 << 16)), m_stream(std::make_unique<z_stream>())
{
    if (inflateInit2(m_stream.get(), wrapper == Wrapper::Zlib ? MAX_WBITS : -MAX_WBITS) != Z_OK)
        throw std::bad_alloc();
}

InflateStream::~InflateStream()
{
    inflateEnd(m_stream.get());
}

std::size_t InflateStream::read(std::span<std::byte> bytes)
{
    std::size_t written = 0;
    for (int status = Z_OK; status == Z_OK && written < bytes.size();) {
        if (m_stream->avail_in == 0 && m_unread > 0) {
            const std::size_t count = std::min<std::uint64_t>(m_unread, m_packed.size());
            m_file.read(m_offset, std::span(m_packed).first(count));
            m_offset += count;
            m_unread -= count;
            m_stream->next_in = reinterpret_cast<Bytef*>(m_packed.data());
            m_stream->avail_in = static_cast<uInt>(count);
        }
        const auto room = static_cast<uInt>(std::min<std::size_t>(bytes.size() - written, 1 << 30));
        m_stream->next_out = reinterpret_cast<Bytef*>(bytes.data() + written);
        m_stream->avail_out = room;
        status = inflate(m_stream.get(), Z_NO_FLUSH);
        written += room - m_stream->avail_out;
    }
    m_position += written;
    return written;
}

} // namespace pagefit
