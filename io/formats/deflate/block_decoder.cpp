#include "io/formats/deflate/block_decoder.h"

#include <algorithm>
#include <cstring>

namespace pagefit {
namespace {

constexpr unsigned endOfBlock = 256;
constexpr unsigned firstLengthSymbol = 257;

/// What a length or distance symbol stands for: `least` plus a number in the bits that follow it.
struct SymbolRange {
    std::uint16_t least;
    std::uint16_t extraBits;

    [[nodiscard]] unsigned take(BitReader& input) const { return least + input.take(extraBits); }
};

/// The ranges adjoin, and after the first two groups each group of symbols has one more extra bit.
template <std::size_t Count>
constexpr std::array<SymbolRange, Count> adjoiningRanges(unsigned least, unsigned groupSize)
{
    std::array<SymbolRange, Count> ranges{};
    for (unsigned symbol = 0; symbol < Count; ++symbol) {
        const unsigned extraBits = std::max(symbol / groupSize, 1U) - 1;
        ranges[symbol] = {static_cast<std::uint16_t>(least), static_cast<std::uint16_t>(extraBits)};
        least += 1U << extraBits;
    }
    return ranges;
}

constexpr auto matchDistances = adjoiningRanges<30>(1, 2);
constexpr auto matchLengths = [] {
    auto ranges = adjoiningRanges<29>(3, 4);
    ranges.back() = {258, 0};
    return ranges;
}();

/// May write up to a piece too much.
template <std::size_t Piece>
void repeatInPieces(std::byte* target, std::size_t distance, std::size_t length)
{
    for (const std::byte* const end = target + length; target < end; target += Piece)
        std::memcpy(target, target - distance, Piece);
}

void repeatEarlierBytes(std::byte* target, std::size_t distance, std::size_t length)
{
    if (distance >= 16)
        repeatInPieces<16>(target, distance, length);
    else if (distance >= 8)
        repeatInPieces<8>(target, distance, length);
    else if (distance == 1)
        std::fill_n(target, length, target[-1]);
    else
        repeatInPieces<1>(target, distance, length);
}

/// Measured numbers hardly repeat, so nearly all the time goes here. True if only the bits ran out.
bool takeShortLiterals(const HuffmanCode& code, BitReader& input, std::byte*& target)
{
#pragma GCC unroll 8
    for (unsigned taken = 0; taken < BitReader::refilledBits / HuffmanCode::tableBits; ++taken) {
        const HuffmanCode::Word word = code.peekShort(input);
        if (word.symbol >= endOfBlock)
            return false;
        input.drop(word.bits);
        *target++ = static_cast<std::byte>(word.symbol);
    }
    return true;
}

} // namespace

bool BlockDecoder::step(BitReader& input, const std::byte* inputLimit, Output& output)
{
    if (m_next == Part::Header)
        return readHeader(input);
    if (m_next == Part::Symbols)
        return decodeSymbols(input, inputLimit, output);
    copyStoredBytes(input, inputLimit, output);
    return true;
}

bool BlockDecoder::readHeader(BitReader& input)
{
    input.refill();
    m_lastBlock = input.take(1) == 1;
    const unsigned type = input.take(2);
    if (type != 0) {
        m_next = Part::Symbols;
        return type == 1 ? useFixedCodes() : type == 2 && readCodes(input);
    }
    m_next = Part::StoredBytes;
    input.drop(input.count % 8);
    m_storedBytes = input.take(16);
    const bool confirmed = (input.take(16) ^ 0xffff) == m_storedBytes;
    input = {input.nextWholeByte()};
    return confirmed;
}

bool BlockDecoder::useFixedCodes()
{
    std::array<std::uint8_t, HuffmanCode::maxSymbols> literals{};
    for (unsigned symbol = 0; symbol < literals.size(); ++symbol)
        literals[symbol] = symbol < 144 ? 8 : symbol < 256 ? 9 : symbol < 280 ? 7 : 8;
    std::array<std::uint8_t, matchDistances.size()> distances{};
    distances.fill(5);
    return m_literals.assign(literals) && m_distances.assign(distances);
}

bool BlockDecoder::readCodes(BitReader& input)
{
    const unsigned literals = firstLengthSymbol + input.take(5);
    const unsigned total = literals + 1 + input.take(5);
    const unsigned stated = 4 + input.take(4);

    // The lengths of both codes' words are themselves coded.
    static constexpr std::array order{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    std::array<std::uint8_t, order.size()> lengthsOfLengths{};
    for (unsigned index = 0; index < stated; ++index) {
        input.refill();
        lengthsOfLengths[order[index]] = static_cast<std::uint8_t>(input.take(3));
    }
    HuffmanCode& lengthCode = m_distances;
    if (!lengthCode.assign(lengthsOfLengths))
        return false;

    constexpr unsigned repeatLast = 16;
    static constexpr std::array<SymbolRange, 3> runs{{{3, 2}, {3, 3}, {11, 7}}};
    std::array<std::uint8_t, HuffmanCode::maxSymbols + 32> lengths{};
    for (unsigned known = 0; known < total;) {
        input.refill();
        const unsigned symbol = lengthCode.take(input);
        if (symbol < repeatLast) {
            lengths[known++] = static_cast<std::uint8_t>(symbol);
            continue;
        }
        if (symbol == HuffmanCode::noSymbol || (symbol == repeatLast && known == 0))
            return false;
        const unsigned run = runs[symbol - repeatLast].take(input);
        if (run > total - known)
            return false;
        std::fill_n(&lengths[known], run, symbol == repeatLast ? lengths[known - 1] : 0);
        known += run;
    }
    return m_literals.assign(std::span(lengths).first(literals)) &&
           m_distances.assign(std::span(lengths).subspan(literals, total - literals));
}

void BlockDecoder::copyStoredBytes(BitReader& input, const std::byte* inputLimit, Output& output)
{
    const std::ptrdiff_t count =
        std::min({m_storedBytes, inputLimit - input.next, output.limit - output.next});
    output.next = std::copy_n(input.next, count, output.next);
    input.next += count;
    m_storedBytes -= count;
    if (m_storedBytes == 0)
        m_next = Part::Header;
}

bool BlockDecoder::decodeSymbols(BitReader& reader, const std::byte* inputLimit, Output& output)
{
    // Copies stay in registers, whereas any byte that is written might be part of the originals.
    BitReader input = reader;
    auto [history, target, limit] = output;
    while (target < limit && input.next < inputLimit) {
        input.refill();
        if (takeShortLiterals(m_literals, input, target))
            continue;
        input.refill();
        const unsigned symbol = m_literals.take(input);
        if (symbol < endOfBlock) {
            *target++ = static_cast<std::byte>(symbol);
            continue;
        }
        if (symbol == endOfBlock) {
            m_next = Part::Header;
            break;
        }
        if (symbol - firstLengthSymbol >= matchLengths.size())
            return false;
        const unsigned length = matchLengths[symbol - firstLengthSymbol].take(input);
        const unsigned distanceSymbol = m_distances.take(input);
        if (distanceSymbol >= matchDistances.size())
            return false;
        const unsigned distance = matchDistances[distanceSymbol].take(input);
        if (distance > target - history)
            return false;
        repeatEarlierBytes(target, distance, length);
        target += length;
    }
    reader = input;
    output.next = target;
    return true;
}

} // namespace pagefit
