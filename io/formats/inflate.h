#pragma once

#include "io/formats/input_file.h"

#include <optional>

struct z_stream_s;

namespace pagefit {

/// No deflated data grow by more than this factor.
inline constexpr std::uint64_t maxInflation = 1032;

/// Unpacks a whole zlib stream at full speed, and verifies its checksum. Returns the number of bytes
/// written, or nothing where the stream is damaged or too long.
[[nodiscard]] std::optional<std::size_t> inflateWhole(Bytes packed, std::span<std::byte> unpacked);

/// Unpacks a stream in a file from front to back, in little memory.
class InflateStream {
public:
    enum class Wrapper { None, Zlib };

    InflateStream(const InputFile& file, std::uint64_t offset, std::uint64_t packedSize, Wrapper wrapper);
    ~InflateStream();

    /// Returns the number of bytes written, which falls short where the stream ends or is damaged.
    [[nodiscard]] std::size_t read(std::span<std::byte> bytes);
    [[nodiscard]] std::uint64_t position() const { return m_position; }

private:
    const InputFile& m_file;
    std::uint64_t m_offset;
    std::uint64_t m_unread;
    std::uint64_t m_position = 0;
    Buffer<std::byte> m_packed;
    std::unique_ptr<z_stream_s> m_stream;
};

} // namespace pagefit
