#include "io/formats/deflate/inflate_stream.h"

#include <algorithm>

namespace pagefit {
namespace {

constexpr std::size_t packedPieceBytes = 1 << 16;
constexpr std::size_t windowBytes = 5 * BlockDecoder::historyBytes;
constexpr auto packedSlack = static_cast<std::ptrdiff_t>(BlockDecoder::inputSlack);
/// How far BitReader::next can be ahead of the bits that were taken.
constexpr std::ptrdiff_t bytesInReader = 8;

} // namespace

InflateStream::InflateStream(const InputFile& file, std::uint64_t offset, std::uint64_t packedSize)
    : m_file(file), m_offset(offset), m_unread(packedSize),
      m_packed(std::min<std::uint64_t>(packedSize, packedPieceBytes) + 2 * packedSlack),
      m_packedEnd(m_packed.data()), m_input{m_packedEnd}, m_window(windowBytes + BlockDecoder::outputSlack),
      m_delivered(m_window.data()), m_decoded(m_delivered)
{
    fetchInput();
}

std::size_t InflateStream::read(std::span<std::byte> bytes)
{
    std::size_t written = 0;
    while (written < bytes.size() && (m_delivered < m_decoded || decodeSome(bytes.size() - written))) {
        const std::size_t count = std::min<std::size_t>(bytes.size() - written, m_decoded - m_delivered);
        std::copy_n(m_delivered, count, bytes.data() + written);
        m_delivered += count;
        written += count;
    }
    m_position += written;
    return written;
}

bool InflateStream::decodeSome(std::size_t wanted)
{
    if (m_damaged || m_decoder.finished())
        return false;
    if (m_unread > 0 && m_packedEnd - m_input.next <= packedSlack)
        fetchInput();
    const std::byte* const windowEnd = m_window.data() + windowBytes;
    if (m_decoded >= windowEnd)
        slideWindow();

    // At the end the slack is zeros. Taking a bit of them shows that the data are cut short.
    const std::byte* const inputLimit = m_packedEnd + (m_unread > 0 ? -packedSlack : bytesInReader);
    BlockDecoder::Output output{m_window.data(), m_decoded,
                                m_decoded + std::min<std::size_t>(wanted, windowEnd - m_decoded)};
    m_damaged = !m_decoder.step(m_input, inputLimit, output) || m_input.nextWholeByte() > m_packedEnd;
    if (!m_damaged)
        m_decoded = output.next;
    return !m_damaged;
}

void InflateStream::fetchInput()
{
    const std::byte* const kept = m_input.nextWholeByte();
    m_input.next = m_packed.data() + (m_input.next - kept);
    m_packedEnd = std::copy(kept, static_cast<const std::byte*>(m_packedEnd), m_packed.data());

    const std::size_t room = m_packed.data() + m_packed.size() - packedSlack - m_packedEnd;
    const std::size_t count = std::min<std::uint64_t>(m_unread, room);
    m_file.read(m_offset, {m_packedEnd, count});
    m_offset += count;
    m_unread -= count;
    m_packedEnd += count;
    std::fill_n(m_packedEnd, packedSlack, std::byte{0});
}

void InflateStream::slideWindow()
{
    m_decoded = std::copy(m_decoded - BlockDecoder::historyBytes, m_decoded, m_window.data());
    m_delivered = m_decoded;
}

} // namespace pagefit
