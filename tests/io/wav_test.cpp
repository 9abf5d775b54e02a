#include "tests/io/recording_files.h"
#include "tests/support/suite.h"

namespace pagefit {
namespace {

/// Two channels of three 16-bit samples at 8 kHz, after a chunk of odd length.
std::string smallWav(std::endian order = std::endian::little, std::uint32_t statedBytes = 12)
{
    ByteWriter file{order};
    file.raw(order == std::endian::little ? "RIFF" : "RIFX").add(60).raw("WAVE");
    file.raw("fmt ").add(16, Short{1}, Short{2}, 8000, 32000, Short{4}, Short{16});
    file.raw("note").add(3).raw(std::string("odd\0", 4));
    file.raw("data").add(statedBytes, Short{16384}, Short{0}, Short{-32768}, Short{8192}, Short{0},
                         Short{-4096});
    return file.bytes;
}

} // namespace

class WavTest : public QObject {
    Q_OBJECT
private slots:
    void readsChannelsInEitherByteOrder()
    {
        for (const std::endian order : {std::endian::little, std::endian::big}) {
            const OpenedRecording file(smallWav(order));
            QCOMPARE(file.samples("#1"), (std::vector{0.5, -1.0, 0.0}));
            QCOMPARE(file.samples("#2", 1), (std::vector{0.25, -0.125}));
            QCOMPARE(file.info("#2").step.value_or(0), 1 / 8000.0);
        }
    }

    void refusesEveryCut()
    {
        const std::string whole = smallWav();
        for (std::size_t length = 12; length < whole.size(); ++length)
            QVERIFY2(refusalOfRecording(whole.substr(0, length)).contains("truncated"),
                     qPrintable(QString::number(length)));
    }

    void saysWhenTheHeaderStatesNoLength()
    {
        for (const std::endian order : {std::endian::little, std::endian::big})
            for (const std::uint32_t stated : {UINT32_MAX, 0x7FFFF000U, 0U, 4U}) {
                const OpenedRecording file(smallWav(order, stated));
                QCOMPARE(file.samples("#1"), (std::vector{0.5, -1.0, 0.0}));
                QCOMPARE(file.samples("#2", 1), (std::vector{0.25, -0.125}));
                QVERIFY(QString::fromStdString(file.source.notes.at(0)).contains("never closed"));
            }
    }

    void takesNoChunkOrTagForSamples()
    {
        for (const std::string& tail : {ByteWriter().raw("LIST").add(4).raw("INFO").bytes,
                                        "TAG" + std::string(125, 'x'), std::string(64, '\0')}) {
            const OpenedRecording file(smallWav() + tail);
            QCOMPARE(file.info("#1").size(), 3U);
            QVERIFY(file.source.notes.empty());
        }
    }
};

PAGEFIT_SUITE(WavTest);

} // namespace pagefit

#include "wav_test.moc"
