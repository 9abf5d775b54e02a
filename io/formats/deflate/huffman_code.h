#pragma once

#include "io/formats/deflate/bit_reader.h"

#include <array>

namespace pagefit {

/// A canonical Huffman code as in RFC 1951, section 3.2.2.
class HuffmanCode {
public:
    static constexpr unsigned maxSymbols = 288;
    static constexpr unsigned maxBits = 15;
    /// Words up to this long are found with one look.
    static constexpr unsigned tableBits = 11;
    static constexpr std::uint16_t noSymbol = 0xffff;

    struct Word {
        std::uint16_t bits = 0;
        std::uint16_t symbol = noSymbol;
    };

    /// Takes the length of each symbol's word, or 0 for none. False if no code has so many short words.
    [[nodiscard]] bool assign(std::span<const std::uint8_t> lengths);

    /// Has `noSymbol` unless a short word comes next.
    [[nodiscard]] Word peekShort(const BitReader& input) const { return m_table[input.peek(tableBits)]; }

    /// Gives `noSymbol` where the bits are no word.
    unsigned take(BitReader& input) const
    {
        Word word = peekShort(input);
        if (word.symbol == noSymbol) [[unlikely]]
            word = findLong(input.peek(maxBits));
        input.drop(word.bits);
        return word.symbol;
    }

private:
    [[nodiscard]] Word findLong(unsigned bits) const;

    std::array<Word, 1 << tableBits> m_table;
    std::array<std::uint16_t, maxSymbols> m_symbols{}; ///< in the order of their words
    /// By length: the first word, and where its symbol lies in `m_symbols`.
    std::array<unsigned, maxBits + 2> m_firstWord{};
    std::array<unsigned, maxBits + 2> m_firstIndex{};
};

} // namespace pagefit
