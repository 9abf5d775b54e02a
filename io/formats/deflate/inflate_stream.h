#pragma once

#include "io/files/input_file.h"
#include "io/formats/deflate/block_decoder.h"

namespace pagefit {

/// Unpacks raw deflated data in a file from front to back, in little memory. It is our own because
/// libdeflate needs all of the input and output at once, and zlib and ISA-L take twice as long on measured
/// numbers. The container's checksum is the caller's to verify.
class InflateStream {
public:
    InflateStream(const InputFile& file, std::uint64_t offset, std::uint64_t packedSize);
    InflateStream(const InflateStream&) = delete;
    InflateStream& operator=(const InflateStream&) = delete;

    /// Returns the number of bytes written, which falls short where the stream ends or is damaged.
    [[nodiscard]] std::size_t read(std::span<std::byte> bytes);
    [[nodiscard]] std::uint64_t position() const { return m_position; }

private:
    /// Takes a step towards `wanted` more bytes. False if there are no more to be had.
    [[nodiscard]] bool decodeSome(std::size_t wanted);
    void fetchInput();
    void slideWindow();

    const InputFile& m_file;
    std::uint64_t m_offset;
    std::uint64_t m_unread;
    std::uint64_t m_position = 0;
    bool m_damaged = false;
    BlockDecoder m_decoder;

    Buffer<std::byte> m_packed;
    std::byte* m_packedEnd;
    BitReader m_input;

    Buffer<std::byte> m_window;
    std::byte* m_delivered;
    std::byte* m_decoded;
};

} // namespace pagefit
