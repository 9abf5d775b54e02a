#pragma once

#include "io/files/input_file.h"

#include <algorithm>

namespace pagefit {

/// Serves many small reads that move forward through a file from few large ones. For one thread.
class ReadAhead {
public:
    ReadAhead(const InputFile& file, std::uint64_t leastBytes) : m_file(file), m_leastBytes(leastBytes) {}

    /// At least `count` bytes from `offset` on, valid until the next call. Refuses a file that lacks them.
    [[nodiscard]] Bytes from(std::uint64_t offset, std::uint64_t count)
    {
        m_file.require(offset, count);
        if (offset < m_offset || offset + count > m_offset + m_bytes.size()) {
            m_bytes = m_file.read(offset, std::min(std::max(count, m_leastBytes), m_file.size() - offset));
            m_offset = offset;
        }
        return Bytes(m_bytes).subspan(offset - m_offset);
    }

    [[nodiscard]] Bytes exactly(std::uint64_t offset, std::uint64_t count)
    {
        return from(offset, count).first(count);
    }

private:
    const InputFile& m_file;
    std::uint64_t m_leastBytes;
    std::uint64_t m_offset = 0;
    Buffer<std::byte> m_bytes;
};

} // namespace pagefit
