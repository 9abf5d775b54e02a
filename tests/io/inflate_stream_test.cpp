#include "compute/examples/noise.h"
#include "io/formats/inflate.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/suite.h"

#include <zlib.h>

#include <bit>

namespace pagefit {

class InflateStreamTest : public QObject {
    Q_OBJECT

    /// Stretches of noise, of bytes so uneven that some words are long, and of repeats at any distance.
    static std::string variedBytes(std::size_t size, Noise& noise)
    {
        std::string bytes = "x";
        while (bytes.size() < size) {
            const std::uint64_t kind = noise() % 3;
            const std::size_t distance =
                1 + noise() % std::min<std::size_t>(bytes.size(), 2U << noise() % 15);
            for (std::size_t left = 1 + noise() % (2U << noise() % 16); left > 0; --left)
                bytes += kind == 0   ? static_cast<char>(noise())
                         : kind == 1 ? static_cast<char>(std::countr_zero(noise()))
                                     : bytes[bytes.size() - distance];
        }
        return bytes.substr(0, size);
    }

    static std::string packed(std::string plain, int level, int strategy = Z_DEFAULT_STRATEGY, int memory = 8)
    {
        std::string bytes(2 * plain.size() + 100, '\0');
        z_stream stream{.next_in = reinterpret_cast<Bytef*>(plain.data()),
                        .next_out = reinterpret_cast<Bytef*>(bytes.data()),
                        .avail_out = static_cast<uInt>(bytes.size())};
        deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, memory, strategy);
        // A flush puts an empty stored block between two others.
        stream.avail_in = static_cast<uInt>(plain.size() / 3);
        deflate(&stream, Z_SYNC_FLUSH);
        stream.avail_in = static_cast<uInt>(plain.size() - plain.size() / 3);
        deflate(&stream, Z_FINISH);
        bytes.resize(stream.total_out);
        deflateEnd(&stream);
        return bytes;
    }

    /// All that the stream gives, in reads of up to `mostAtOnce` bytes.
    std::string unpacked(const std::string& bytes, std::size_t mostAtOnce = 1000)
    {
        m_folder.write("packed", "before" + bytes + "after");
        const InputFile file(m_folder / "packed");
        InflateStream stream(file, 6, bytes.size());
        Noise noise(2, 0);
        for (std::string plain;;) {
            std::string piece(1 + noise() % mostAtOnce, '\0');
            const std::size_t count = stream.read(std::as_writable_bytes(std::span(piece)));
            plain.append(piece, 0, count);
            if (count < piece.size())
                return plain;
        }
    }

    ScratchFolder m_folder;

private slots:
    void unpacksWhateverZlibPacks()
    {
        Noise noise(1, 0);
        for (const std::size_t size : {0, 1, 300, 70'000, 600'000})
            for (const auto& [level, strategy] : {std::pair{0, Z_DEFAULT_STRATEGY},
                                                  {1, Z_DEFAULT_STRATEGY},
                                                  {6, Z_DEFAULT_STRATEGY},
                                                  {4, Z_FIXED},
                                                  {6, Z_HUFFMAN_ONLY},
                                                  {6, Z_RLE}}) {
                const std::string plain = variedBytes(size, noise);
                for (const int memory : {1, 9})
                    for (const std::size_t mostAtOnce : {9, 400'000})
                        QVERIFY(unpacked(packed(plain, level, strategy, memory), mostAtOnce) == plain);
            }
    }

    void neverPadsAStreamThatWasCut()
    {
        Noise noise(3, 0);
        const std::string plain = variedBytes(600, noise) + "and a last word";
        for (const int level : {0, 6}) {
            const std::string whole = packed(plain, level);
            // The last two bytes may hold only the end of the block.
            for (std::size_t size = 0; size + 2 < whole.size(); ++size) {
                const std::string start = unpacked(whole.substr(0, size), 5);
                QVERIFY(start.size() < plain.size());
                QVERIFY(plain.starts_with(start));
            }
        }
    }
};

PAGEFIT_SUITE(InflateStreamTest);

} // namespace pagefit

#include "inflate_stream_test.moc"
