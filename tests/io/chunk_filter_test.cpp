#include "compute/examples/noise.h"
#include "io/formats/hdf5/filters.h"
#include "tests/support/suite.h"

namespace pagefit {

class ChunkFilterTest : public QObject {
    Q_OBJECT

    static Buffer<std::byte> randomBytes(std::size_t size, Noise& noise)
    {
        Buffer<std::byte> bytes(size);
        std::ranges::generate(bytes, [&] { return static_cast<std::byte>(noise()); });
        return bytes;
    }

private slots:
    void unshufflesElementsOfAnySize()
    {
        Noise noise(1, 0);
        for (std::size_t elementBytes = 1; elementBytes <= 33; ++elementBytes)
            for (const std::size_t count : {1, 15, 16, 17, 64, 101}) {
                // A checksum may follow the last element, and is not shuffled.
                const Buffer<std::byte> plain =
                    randomBytes(count * elementBytes + noise() % elementBytes, noise);
                Buffer<std::byte> chunk = plain;
                for (std::size_t at = 0; at < count * elementBytes; ++at)
                    chunk[at % elementBytes * count + at / elementBytes] = plain[at];
                QVERIFY(undoChunkFilter(ChunkFilter::Shuffle, chunk, plain.size(), elementBytes));
                QVERIFY(chunk == plain);
            }
    }

    void unpacksLzfRunsAndCopiesUpToTheLastByte()
    {
        Noise noise(2, 0);
        for (int trial = 0; trial < 200; ++trial) {
            std::vector<std::size_t> packed;
            std::vector<std::size_t> plain;
            for (int pieces = 1 + trial % 20; pieces > 0; --pieces) {
                packed.push_back(noise() % 32);
                for (std::size_t left = packed.back() + 1; left > 0; --left)
                    plain.push_back(packed.emplace_back(noise() % 256));
                if (noise() % 2 == 0)
                    continue;
                const std::size_t length = 3 + noise() % 6;
                const std::size_t back = noise() % plain.size();
                packed.insert(packed.end(), {(length - 2) << 5 | back >> 8, back % 256});
                for (std::size_t left = length; left > 0; --left)
                    plain.push_back(plain[plain.size() - 1 - back]);
            }
            const auto toByte = [](std::size_t value) { return static_cast<std::byte>(value); };
            Buffer<std::byte> chunk(packed.size());
            std::ranges::transform(packed, chunk.begin(), toByte);
            QVERIFY(undoChunkFilter(ChunkFilter::Lzf, chunk, plain.size(), 1));
            QVERIFY(std::ranges::equal(chunk, plain, {}, {}, toByte));
        }
    }
};

PAGEFIT_SUITE(ChunkFilterTest);

} // namespace pagefit

#include "chunk_filter_test.moc"
