#include "io/formats/deflate/huffman_code.h"

#include <algorithm>

namespace pagefit {
namespace {

/// Words are counted with their first bit highest, but arrive with it lowest.
unsigned mirrored(unsigned word, unsigned bits)
{
    static constexpr auto bytes = [] {
        std::array<std::uint8_t, 256> table{};
        for (unsigned value = 1; value < table.size(); ++value)
            table[value] = static_cast<std::uint8_t>(table[value / 2] / 2 | (value & 1) << 7);
        return table;
    }();
    return static_cast<unsigned>(bytes[word & 255] << 8 | bytes[word >> 8]) >> (16 - bits);
}

} // namespace

bool HuffmanCode::assign(std::span<const std::uint8_t> lengths)
{
    std::array<unsigned, maxBits + 1> counts{};
    for (const std::uint8_t bits : lengths)
        ++counts[bits];
    for (unsigned bits = 1; bits <= maxBits; ++bits) {
        if (m_firstWord[bits] + counts[bits] > 1U << bits)
            return false;
        m_firstWord[bits + 1] = 2 * (m_firstWord[bits] + counts[bits]);
        m_firstIndex[bits + 1] = m_firstIndex[bits] + counts[bits];
    }
    auto nextIndex = m_firstIndex;
    for (std::size_t symbol = 0; symbol < lengths.size(); ++symbol)
        if (lengths[symbol] > 0)
            m_symbols[nextIndex[lengths[symbol]]++] = static_cast<std::uint16_t>(symbol);

    // The table doubles with each length, since a shorter word holds whatever bit follows it.
    m_table[0] = {};
    for (unsigned bits = 1; bits <= tableBits; ++bits) {
        const unsigned half = 1U << (bits - 1);
        std::copy_n(m_table.begin(), half, m_table.begin() + half);
        for (unsigned rank = 0; rank < counts[bits]; ++rank)
            m_table[mirrored(m_firstWord[bits] + rank, bits)] = {static_cast<std::uint16_t>(bits),
                                                                 m_symbols[m_firstIndex[bits] + rank]};
    }
    return true;
}

HuffmanCode::Word HuffmanCode::findLong(unsigned bits) const
{
    const unsigned longest = mirrored(bits, maxBits);
    for (unsigned length = tableBits + 1; length <= maxBits; ++length) {
        const unsigned rank = (longest >> (maxBits - length)) - m_firstWord[length];
        if (rank < m_firstIndex[length + 1] - m_firstIndex[length])
            return {static_cast<std::uint16_t>(length), m_symbols[m_firstIndex[length] + rank]};
    }
    return {};
}

} // namespace pagefit
