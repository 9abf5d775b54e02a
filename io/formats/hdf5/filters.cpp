#include "io/formats/hdf5/filters.h"

#include "io/formats/deflate/inflate.h"
#include "io/formats/elements.h"

#include <array>
#include <cstring>

namespace pagefit {
namespace {

constexpr std::size_t fletcherBytes = 4;

bool stripFletcher32(Buffer<std::byte>& chunk)
{
    if (chunk.size() < fletcherBytes)
        return false;
    const std::size_t size = chunk.size() - fletcherBytes;
    const auto stored = loadScalar<std::uint32_t>(&chunk[size]);
    chunk[size] = std::byte{0}; // completes an odd last word
    constexpr std::uint64_t modulus = 65535;
    constexpr std::size_t safeFromOverflow = 1 << 20;
    std::uint64_t sum = 0;
    std::uint64_t sumOfSums = 0;
    for (std::size_t start = 0; start < size; start += safeFromOverflow) {
        for (std::size_t i = start; i < std::min(size, start + safeFromOverflow); i += 2) {
            sum += std::to_integer<unsigned>(chunk[i]) << 8 | std::to_integer<unsigned>(chunk[i + 1]);
            sumOfSums += sum;
        }
        sum %= modulus;
        sumOfSums %= modulus;
    }
    chunk.resize(size);
    return sum == (stored & 0xFFFF) % modulus && sumOfSums == (stored >> 16) % modulus;
}

using ByteVector [[gnu::vector_size(16)]] = std::uint8_t;

/// Does sixteen elements at a time, and says how many it did. Interleaving the first half of their bytes with
/// the second, once for each bit of `ElementBytes`, turns planes of bytes into elements.
template <std::size_t ElementBytes>
std::size_t unshuffleInVectors(const std::byte* shuffled, std::byte* plain, std::size_t count)
{
    using Vectors = std::array<ByteVector, ElementBytes>;
    std::size_t done = 0;
    for (; done + sizeof(ByteVector) <= count; done += sizeof(ByteVector)) {
        Vectors vectors;
#pragma GCC unroll 16
        for (std::size_t byte = 0; byte < ElementBytes; ++byte)
            std::memcpy(&vectors[byte], shuffled + byte * count + done, sizeof(ByteVector));
#pragma GCC unroll 4
        for (std::size_t joined = 1; joined < ElementBytes; joined *= 2) {
            const Vectors before = vectors;
#pragma GCC unroll 8
            for (std::size_t i = 0; i < ElementBytes / 2; ++i) {
                const ByteVector x = before[i];
                const ByteVector y = before[i + ElementBytes / 2];
                vectors[2 * i] =
                    __builtin_shufflevector(x, y, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
                vectors[2 * i + 1] = __builtin_shufflevector(x, y, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13,
                                                             29, 14, 30, 15, 31);
            }
        }
        std::memcpy(plain + done * ElementBytes, &vectors, sizeof(vectors));
    }
    return done;
}

void unshuffleChunk(Bytes shuffled, std::span<std::byte> plain, std::size_t elementBytes)
{
    const std::size_t count = shuffled.size() / elementBytes;
    const auto inVectors = elementBytes == 16  ? unshuffleInVectors<16>
                           : elementBytes == 8 ? unshuffleInVectors<8>
                           : elementBytes == 4 ? unshuffleInVectors<4>
                           : elementBytes == 2 ? unshuffleInVectors<2>
                                               : nullptr;
    for (std::size_t i = inVectors != nullptr ? inVectors(shuffled.data(), plain.data(), count) : 0;
         i < count; ++i)
        for (std::size_t byte = 0; byte < elementBytes; ++byte)
            plain[i * elementBytes + byte] = shuffled[byte * count + i];
    const std::size_t done = count * elementBytes;
    std::copy_n(shuffled.data() + done, shuffled.size() - done, plain.data() + done);
}

/// h5py's own compression, which the HDF5 library lacks: runs of literal bytes, and copies of earlier ones.
std::optional<std::size_t> unpackLzf(Bytes packed, std::span<std::byte> plain)
{
    std::size_t in = 0;
    std::size_t out = 0;
    const auto next = [&] { return in++ < packed.size() ? std::to_integer<std::size_t>(packed[in - 1]) : 0; };
    while (in < packed.size()) {
        const std::size_t control = next();
        std::size_t length = control >> 5;
        if (length == 0) {
            if (control >= packed.size() - in || control >= plain.size() - out)
                return std::nullopt;
            // A copy of a fixed length is a single instruction.
            constexpr std::size_t longestRun = 32;
            if (std::min(packed.size() - in, plain.size() - out) >= longestRun)
                std::memcpy(&plain[out], &packed[in], longestRun);
            else
                std::memcpy(&plain[out], &packed[in], control + 1);
            in += control + 1;
            out += control + 1;
            continue;
        }
        length += 2 + (length == 7 ? next() : 0);
        const std::size_t distance = ((control & 31) << 8) + next() + 1;
        if (in > packed.size() || distance > out || length > plain.size() - out)
            return std::nullopt;
        for (; length > 0; --length, ++out)
            plain[out] = plain[out - distance];
    }
    return out;
}

} // namespace

bool undoChunkFilter(ChunkFilter filter, Buffer<std::byte>& chunk, std::size_t size, std::size_t elementBytes)
{
    if (filter == ChunkFilter::Fletcher32)
        return stripFletcher32(chunk);
    if (size / maxInflation > chunk.size())
        return false;
    Buffer<std::byte> plain(filter == ChunkFilter::Shuffle ? chunk.size() : size + fletcherBytes);
    std::optional<std::size_t> written = plain.size();
    if (filter == ChunkFilter::Shuffle)
        unshuffleChunk(chunk, plain, elementBytes);
    else
        written = filter == ChunkFilter::Lzf ? unpackLzf(chunk, plain) : inflateWhole(chunk, plain);
    plain.resize(written.value_or(0));
    chunk = std::move(plain);
    return written.has_value();
}

} // namespace pagefit
