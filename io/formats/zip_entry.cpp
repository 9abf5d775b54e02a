#include "compute/base/parallel.h"
#include "io/files/text.h"
#include "io/formats/inflate.h"
#include "io/formats/zip.h"

#include <fmt/core.h>
#include <libdeflate.h>

#include <map>

namespace pagefit {
namespace {

/// The CRC-32 of bytes that arrive in pieces, in any order and from any thread.
class PiecewiseChecksum {
public:
    struct Stretch {
        std::uint64_t begin = 0;
        std::uint64_t end = 0;
        std::uint32_t checksum = 0;
    };

    /// Returns the stretch that is now known from byte 0 on.
    Stretch add(std::uint64_t offset, Bytes bytes)
    {
        std::unique_lock lock(m_mutex);
        const std::uint64_t begin = std::max(offset, m_known.end);
        const std::uint64_t end = offset + bytes.size();
        if (begin >= end)
            return m_known;
        lock.unlock();
        const Stretch piece{begin, end, libdeflate_crc32(0, &bytes[begin - offset], end - begin)};
        lock.lock();
        m_waiting[begin] = piece;
        for (auto next = m_waiting.begin(); next != m_waiting.end() && next->first <= m_known.end;
             next = m_waiting.erase(next))
            if (next->first == m_known.end)
                append(next->second);
        return m_known;
    }

    /// The first stretch that is still missing.
    [[nodiscard]] Stretch gap(std::uint64_t size)
    {
        const std::lock_guard lock(m_mutex);
        return {m_known.end, m_waiting.empty() ? size : m_waiting.begin()->first};
    }

private:
    void append(Stretch piece)
    {
        m_known.checksum = static_cast<std::uint32_t>(
            crc32_combine(m_known.checksum, piece.checksum, static_cast<z_off_t>(piece.end - piece.begin)));
        m_known.end = piece.end;
    }

    std::mutex m_mutex;
    Stretch m_known;
    std::map<std::uint64_t, Stretch> m_waiting;
};

class ZipEntryBytes final : public ByteSource {
public:
    ZipEntryBytes(SharedFile archive, ZipEntry entry)
        : ByteSource(std::move(archive)), m_entry(std::move(entry))
    {
    }

    [[nodiscard]] std::uint64_t size() const override { return m_entry.size; }
    [[nodiscard]] bool readsInOrder() const override { return m_entry.deflated; }

    void read(std::uint64_t offset, std::span<std::byte> bytes) const override
    {
        if (m_entry.deflated)
            return inflateAt(offset, bytes);
        file->read(m_entry.offset + offset, bytes);
        check(offset, bytes);
    }

    void finishReading() const override
    {
        Buffer<std::byte> scratch(std::min(size(), scratchBytes));
        for (auto gap = m_checksum.gap(size()); gap.begin < size(); gap = m_checksum.gap(size()))
            read(gap.begin, std::span(scratch).first(std::min(gap.end - gap.begin, scratchBytes)));
        check(size(), {});
        const std::lock_guard lock(m_mutex);
        m_idleStreams.clear();
    }

private:
    static constexpr std::uint64_t scratchBytes = 1 << 18;

    [[noreturn]] void damaged(std::string_view cause) const
    {
        file->damaged(fmt::format("'{}' {}", plainText(m_entry.name), cause));
    }

    void check(std::uint64_t offset, Bytes bytes) const
    {
        const auto known = m_checksum.add(offset, bytes);
        if (known.end == size() && known.checksum != m_entry.checksum)
            damaged("fails its checksum");
    }

    void inflateNext(InflateStream& stream, std::span<std::byte> bytes) const
    {
        const std::uint64_t offset = stream.position();
        if (stream.read(bytes) != bytes.size())
            damaged("cannot be unpacked");
        check(offset, bytes);
    }

    /// Keeps a stream for each reader, so that none has to start again from the front.
    void inflateAt(std::uint64_t offset, std::span<std::byte> bytes) const
    {
        std::unique_ptr<InflateStream> stream = takeStreamBefore(offset);
        Buffer<std::byte> skipped(std::min(offset - stream->position(), scratchBytes));
        while (stream->position() < offset)
            inflateNext(*stream,
                        std::span(skipped).first(std::min(offset - stream->position(), scratchBytes)));
        inflateNext(*stream, bytes);

        const std::lock_guard lock(m_mutex);
        if (m_idleStreams.size() > threadCount())
            m_idleStreams.erase(std::prev(m_idleStreams.end()));
        const std::uint64_t position = stream->position();
        m_idleStreams[position] = std::move(stream);
    }

    [[nodiscard]] std::unique_ptr<InflateStream> takeStreamBefore(std::uint64_t offset) const
    {
        const std::lock_guard lock(m_mutex);
        if (const auto after = m_idleStreams.upper_bound(offset); after != m_idleStreams.begin())
            return std::move(m_idleStreams.extract(std::prev(after)).mapped());
        return std::make_unique<InflateStream>(*file, m_entry.offset, m_entry.packedSize);
    }

    ZipEntry m_entry;
    mutable PiecewiseChecksum m_checksum;
    mutable std::mutex m_mutex;
    mutable std::map<std::uint64_t, std::unique_ptr<InflateStream>> m_idleStreams; ///< by position
};

} // namespace

SharedBytes openZipEntry(SharedFile file, ZipEntry entry)
{
    return std::make_shared<ZipEntryBytes>(std::move(file), std::move(entry));
}

} // namespace pagefit
