#pragma once

#include "io/files/input_file.h"

#include <zlib.h>

namespace pagefit {

/// No deflated data grow by more than this factor.
inline constexpr std::uint64_t maxInflation = 1032;

/// Unpacks a whole zlib stream at full speed, and verifies its checksum. Returns the number of bytes
/// written, or nothing where the stream is damaged or too long.
[[nodiscard]] std::optional<std::size_t> inflateWhole(Bytes packed, std::span<std::byte> unpacked);

/// Unpacks raw deflated data in a file from front to back, in little memory. The container's checksum is the
/// caller's to verify.
class InflateStream {
public:
    InflateStream(const InputFile& file, std::uint64_t offset, std::uint64_t packedSize);
    InflateStream(const InflateStream&) = delete;
    InflateStream& operator=(const InflateStream&) = delete;
    ~InflateStream() { inflateEnd(&m_stream); }

    /// Returns the number of bytes written, which falls short where the stream ends or is damaged.
    [[nodiscard]] std::size_t read(std::span<std::byte> bytes);
    [[nodiscard]] std::uint64_t position() const { return m_position; }

private:
    const InputFile& m_file;
    std::uint64_t m_offset;
    std::uint64_t m_end;
    std::uint64_t m_position = 0;
    Buffer<std::byte> m_packed;
    z_stream m_stream{};
};

} // namespace pagefit
