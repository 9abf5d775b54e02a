#include "compute/examples/random_pages.h"
#include "compute/fit/fitter.h"
#include "io/import/import.h"
#include "io/results/writers/writers.h"
#include "tests/io/recording_files.h"
#include "tests/support/suite.h"

#include <fmt/core.h>

namespace pagefit {
namespace {

/// Records 1 to 11 of a time response with a step of 1 ms.
std::string uffRecords(int type, int points, bool even = true)
{
    return fmt::format("Shaker table\nNONE\nNONE\nNONE\nNONE\n"
                       "    1         0    0         0 NONE               1   3 NONE               0   0\n"
                       "{:10}{:10}{:10}  2.00000E+00  1.00000E-03  0.00000E+00\n"
                       "        17    0    0    0 Time                 s\n"
                       "        12    0    0    0 Acceleration         m/s\xB2\n"
                       "         0    0    0    0 NONE                 NONE\n"
                       "         0    0    0    0 NONE                 NONE\n",
                       type, points, even ? 1 : 0);
}

std::string uffInText(int points, const std::string& values)
{
    return "    -1\n    58\n" + uffRecords(2, points) + values + "\n    -1\n";
}

std::string uffInBinary(const std::string& records, const ByteWriter& block, const std::string& after = "")
{
    return fmt::format("    -1\n    58b{:6}     2          11{:12}     0     0           0           0\n",
                       block.order == std::endian::little ? 1 : 2, block.bytes.size()) +
           records + block.bytes + after + "    -1\n";
}

} // namespace

class UffTest : public QObject {
    Q_OBJECT
private slots:
    void readsNumbersAsWritersPrintThem_data()
    {
        QTest::addColumn<QByteArray>("line");
        QTest::newRow("in columns") << QByteArray("  1.50000E+00 -2.50000E-03  4.00000E+02");
        QTest::newRow("padded") << QByteArray("  1.50000E+00 -2.50000E-03  4.00000E+02  0.00000E+00");
        QTest::newRow("touching at a sign") << QByteArray(" 1.50000E+000-2.50000E-003          400");
        QTest::newRow("touching at a digit") << QByteArray("1.500000E+000-2.50000E-0034.000000E+002");
        QTest::newRow("wider columns") << QByteArray("  1.500000E+00 -2.500000E-03\r\n  4.000000E+02\r");
        QTest::newRow("Fortran exponents") << QByteArray(" +1.50000D+00 -2.50000-003  4.00000d+02");
    }

    void readsNumbersAsWritersPrintThem()
    {
        QFETCH(QByteArray, line);
        const OpenedRecording file(uffInText(3, line.toStdString()));
        QCOMPARE(file.samples("#1"), (std::vector{1.5, -2.5e-3, 400.0}));
        QVERIFY(file.source.notes.empty());
    }

    void appliesTheUnitsOfDataset164()
    {
        const std::string units =
            "    -1\n   164\n         7inch                         2\n  3.93700787401574814D+01  "
            "2.24808943099710501D-01  1.00000000000000000D+00\n  2.73149999999999977D+02\n    -1\n";
        std::string unlabelled = uffInText(1, " 7");
        unlabelled.replace(unlabelled.find("m/s\xB2"), 4, "NONE");
        const OpenedRecording file(units + unlabelled + uffInText(1, " 8"));
        QCOMPARE(file.info("#1").unit, "in/s²");
        QCOMPARE(file.samples("#1"), std::vector{7.0});
        QCOMPARE(file.info("#2").unit, "m/s²");
    }

    void skipsAFunctionThatCannotBeRead()
    {
        const OpenedRecording file(uffInText(2, " 7 x\n 8") + uffInText(2, " 1") + uffInText(1, " 9"));
        QCOMPARE(file.samples("#3"), std::vector{9.0});
        QVERIFY(recordingRefusal([&] { std::ignore = file.samples("#1"); }).contains("is not a number"));
        QVERIFY(recordingRefusal([&] { std::ignore = file.samples("#2"); }).contains("1 of its 2 points"));
    }

    void keepsNodeAndDirection()
    {
        std::string values;
        for (int sample = 0; sample < 32; ++sample)
            values += fmt::format(" {}\n", sample * sample % 11 + 10);
        const auto at = [&](const char* point) {
            std::string text = uffInText(32, values);
            return text.replace(text.find("  1   3 NONE"), 7, point);
        };
        const OpenedRecording file(at("101   3") + at("205  -2"));
        const Analysis analysis{.import = {.recording = RecordingChoice{{"101+Z"}, {"205-Y"}}}};
        std::ostringstream stream;
        writeUff(stream,
                 run(analysis, std::make_shared<const Input>(importBatch(file.source, analysis.import))));
        const ArrayInfo written = OpenedRecording(stream.str()).info("#1");
        QCOMPARE(
            (std::array{written.node, written.direction, written.referenceNode, written.referenceDirection}),
            (std::array{205, -2, 101, 3}));
    }

    void describesFunctionsAndSkipsOtherDatasets()
    {
        const OpenedRecording file("    -1\n   151\nmodel\n        -1\n    -1\n\n" + uffInText(1, " 7") +
                                   uffInText(1, " 8 9"));
        const ArrayInfo& info = file.info("#2");
        QCOMPARE(file.samples("#2"), std::vector{8.0});
        QCOMPARE(info.label, "Shaker table");
        QCOMPARE(info.unit, "m/s²");
        QCOMPARE(info.step.value_or(0), 1e-3);
        QCOMPARE(info.start, 2.0);
        QVERIFY(!info.spectrum);
        QCOMPARE(file.source.skipped.at(0).name, "dataset 151");
        QVERIFY(QString::fromStdString(file.source.notes.at(0)).contains("#2 holds more"));
    }

    void convertsTheTimeStep()
    {
        std::string text = uffInText(1, " 7");
        text.replace(text.find(" s\n"), 3, " \xB5s\n");
        const OpenedRecording file(text);
        QCOMPARE(file.info("#1").step.value_or(0), 1e-9);
        QCOMPARE(file.info("#1").start, 2e-6);
    }

    void readsBinaryBlocks()
    {
        const OpenedRecording file(
            uffInBinary(uffRecords(2, 2), ByteWriter{}.add(1.0F, 2.0F), "\r\n") +
            uffInBinary(uffRecords(6, 1), ByteWriter{std::endian::big}.add(3.0, -4.0)) +
            uffInBinary(uffRecords(4, 2, false), ByteWriter{}.add(0.5F, 5.0, 0.75F, 6.0)) +
            uffInBinary(uffRecords(4, 2, false), ByteWriter{}.add(0.5, 7.0, 0.75, 8.0)));
        QCOMPARE(file.samples("#1"), (std::vector{1.0, 2.0}));
        QCOMPARE(file.values("#2"), (std::vector{Complex(3, -4)}));
        QCOMPARE(file.samples("#3"), (std::vector{5.0, 6.0}));
        QCOMPARE(file.samples("#3.abscissa"), (std::vector{0.5, 0.75}));
        QCOMPARE(file.samples("#4"), (std::vector{7.0, 8.0}));
    }

    void refusesDamage()
    {
        QVERIFY(refusalOfRecording(uffInText(4, "1 2 3")).contains("after 3 of its 4 points"));
        QVERIFY(
            refusalOfRecording(uffInText(2, "  1.00000E+00  2.0x000E+00")).contains("line 14, column 14"));
        QVERIFY(refusalOfRecording(uffInText(999'999'999, "1")).contains("truncated"));
        QVERIFY(refusalOfRecording(uffInBinary(uffRecords(2, 2), ByteWriter{}.add(1.0F)) + uffInText(1, "1"))
                    .contains("does not end"));
        for (const std::string& whole :
             {uffInText(2, " 1.25 2.25"), uffInBinary(uffRecords(2, 2), ByteWriter{}.add(1.0F, 2.0F))})
            for (std::size_t length = 100; length + 1 < whole.size(); ++length)
                QVERIFY2(!refusalOfRecording(whole.substr(0, length)).isEmpty(),
                         qPrintable(QString::number(length)));
    }

    void writtenResponsesReadBack()
    {
        for (const bool even : {true, false}) {
            auto batch = std::make_shared<Batch>(randomPages({8, 2, 3, 5}, 1).batch);
            batch->hasAxis = true;
            batch->axisChannel = {"frequency", "Hz"};
            batch->axis = {10, 10.5, 11, 11.5, even ? 12.0 : 20.0};
            batch->inputs[1] = {"a name of far more than twenty letters\n    -1", "A"};
            batch->outputs[2] = {"測定", "µm"};
            const Outcome outcome = run({.solver = "cpu", .options = {.excludedRows = {3}}},
                                        std::make_shared<const Input>(Input{*batch}));
            const Fit& fit = *outcome.fit;
            std::ostringstream text;
            writeUff(text, outcome);
            // Displacement, with its power of length.
            QVERIFY(text.str().find("\n         8    1    0    0 ") != std::string::npos);

            const QStringList lines = QString::fromStdString(text.str()).split('\n');
            QVERIFY(
                std::ranges::all_of(lines, [](const QString& line) { return line.toUtf8().size() <= 80; }));
            QVERIFY(lines[6].startsWith("Left out: experiment 4"));
            const OpenedRecording file(text.str());
            QCOMPARE(file.info("#6").unit, "um/A");
            QVERIFY(file.info("#6").spectrum);
            if (even)
                QCOMPARE(file.info("#6").step.value_or(0), 0.5);
            else
                QCOMPARE(file.samples("#6.abscissa"), batch->axis);
            for (std::size_t page = 0; page < 5; ++page)
                QVERIFY(std::abs(file.values("#6")[page] - fit.x[fit.entry(page, 1, 2)]) < 1e-11);
        }
    }
};

PAGEFIT_SUITE(UffTest);

} // namespace pagefit

#include "uff_test.moc"
