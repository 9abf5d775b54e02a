#pragma once

#include "io/formats/deflate/huffman_code.h"

namespace pagefit {

/// Decodes the blocks of RFC 1951 in steps. It tests its limits only between symbols, which is what makes it
/// quick, so the caller provides slack beyond both.
class BlockDecoder {
public:
    static constexpr std::size_t historyBytes = 1 << 15;
    static constexpr std::size_t inputSlack = 1024; ///< over the longest header of a block
    static constexpr std::size_t outputSlack = 512; ///< over the longest match

    struct Output {
        const std::byte* history; ///< the earliest byte that a match may repeat
        std::byte* next;
        const std::byte* limit;
    };

    /// Advances both until one reaches its limit, or a header or block ends. False for damaged data.
    [[nodiscard]] bool step(BitReader& input, const std::byte* inputLimit, Output& output);
    [[nodiscard]] bool finished() const { return m_next == Part::Header && m_lastBlock; }

private:
    enum class Part { Header, StoredBytes, Symbols };

    [[nodiscard]] bool readHeader(BitReader& input);
    [[nodiscard]] bool useFixedCodes();
    [[nodiscard]] bool readCodes(BitReader& input);
    void copyStoredBytes(BitReader& input, const std::byte* inputLimit, Output& output);
    [[nodiscard]] bool decodeSymbols(BitReader& reader, const std::byte* inputLimit, Output& output);

    Part m_next = Part::Header;
    bool m_lastBlock = false;
    std::ptrdiff_t m_storedBytes = 0;
    HuffmanCode m_literals; ///< and lengths
    HuffmanCode m_distances;
};

} // namespace pagefit
