#include "io/formats/csv/cells.h"
#include "tests/io/recording_files.h"
#include "tests/io/sample_pages.h"
#include "tests/support/suite.h"

#include <QRegularExpression>
#include <QStringEncoder>

namespace pagefit {
namespace {

const char* const partsHeader = "page,row,f,A1_re,A1_im,A2_re,A2_im,B1_re,B1_im,B2_re,B2_im,B3_re,B3_im\n";

/// A line for each page and row, with each complex number as `pattern` says.
QStringList sampleLines(const char* pattern = ",{},{}")
{
    QStringList lines;
    for (int page = 1; page <= 5; ++page)
        for (int row = 1; row <= 4; ++row) {
            std::string line = fmt::format("{},{},{}", page, row, 10 * page);
            for (int column = 1; column <= 5; ++column) {
                const Complex value =
                    column <= 2 ? sampleA(page, row, column) : sampleB(page, row, column - 2);
                line += fmt::format(fmt::runtime(pattern), value.real(), value.imag());
            }
            lines.append(QString::fromStdString(line + '\n'));
        }
    return lines;
}

QString sampleTable()
{
    return partsHeader + sampleLines().join("");
}

QString eachLine(QString text, const char* pattern, const char* replacement)
{
    return text.replace(QRegularExpression(pattern, QRegularExpression::MultilineOption), replacement);
}

QString refusalOfTable(const QString& text)
{
    const ScratchFolder folder;
    folder.write("sweep.csv", text.toStdString());
    return refusalOfFile(folder / "sweep.csv");
}

Input importTable(const QByteArray& bytes, const ImportSettings& settings = {})
{
    const ScratchFolder folder;
    folder.write("sweep.csv", bytes.toStdString());
    return importFile(folder / "sweep.csv", settings);
}

/// The values of a column, and then the notes.
QString columnAndNotes(const std::string& text, const std::string& name = "x")
{
    const OpenedRecording file(text);
    return QString::fromStdString(
        fmt::format("{}|{}", fmt::join(file.samples(name), " "), fmt::join(file.source.notes, " ")));
}

} // namespace

class CsvReaderTest : public QObject {
    Q_OBJECT
private slots:
    void givesTheSamePages_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        const auto add = [](const char* name, const QString& text) { QTest::newRow(name) << text.toUtf8(); };
        const QString body = sampleLines().join("");
        add("clean", sampleTable());
        add("byte order mark and CR LF", "\uFEFF" + sampleTable().replace("\n", "\r\n"));
        add("CR", sampleTable().replace('\n', '\r'));
        add("no last line end", sampleTable().trimmed());
        add("semicolons and decimal commas", sampleTable().replace(',', ';').replace('.', ','));
        add("tabs and decimal commas", sampleTable().replace(',', '\t').replace('.', ','));
        add("spaces, and a header behind #", "# " + sampleTable().replace(',', "  "));
        add("quoted decimal commas", eachLine(sampleTable(), "([^,\n]+)", "\"\\1\"").replace('.', ','));
        add("titles, blank lines and totals", "Rig 3, \"cold\"\nDate,2024-02-01\n\n" +
                                                  sampleTable().replace("\n3,1,", "\n,,,\n\n3,1,") +
                                                  "Total,,,1\n");
        add("trailing separators", sampleTable().replace("\n", ",\n"));
        add("capitals", sampleTable().toUpper());
        add("header again", sampleTable().replace("\n3,1,", "\n" + QString(partsHeader) + "3,1,"));
        add("frequency alone", eachLine(sampleTable(), "^\\w+,\\w+,", ""));
        add("merged cells", eachLine(sampleTable(), "^\\d,([2-4]),\\d+", ",\\1,"));
        add("MATLAB literals", "page,row,f,A1,A2,B1,B2,B3\n" + sampleLines(",{}{:+}i").join(""));
        add("Python literals", "page,row,f,a_x,a_y,b_x,b_y,b_z\n" + sampleLines(",({:e}{:+e}j)").join(""));
        add("parts as functions", eachLine(partsHeader, "(\\w\\d)_(re|im)", "\\2(\\1)") + body);
        add("parts as writetable names them",
            eachLine(partsHeader, "(\\w)(\\d)_(re|im)", "\\1_\\3_\\2") + body);
        add("parts on a second line",
            "page,row,f,A1,,A2,,B1,,B2,,B3,\n,,,re,im,re,im,re,im,re,im,re,im\n" + body);
        add("literals with spaces", QString("page,row,f,A1,A2,B1,B2,B3\n" + sampleLines(",{} + {}i").join(""))
                                        .replace("+ -", "- ")
                                        .replace(',', '\t'));

        QStringList lines = sampleLines();
        std::ranges::reverse(lines);
        add("lines in reverse", partsHeader + lines.join(""));
        for (int index = 0; index < lines.size(); ++index)
            lines[index].prepend(QString::number(index) + ',');
        add("index column", "," + QString(partsHeader) + lines.join(""));
        QTest::newRow("UTF-16") << QByteArray(
            QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom)(sampleTable()));
    }

    void givesTheSamePages()
    {
        QFETCH(QByteArray, bytes);
        const Batch batch = importTable(bytes).batch;
        QCOMPARE(differenceFromSample(batch), "");
        QCOMPARE(batch.axis, (std::vector<double>{10, 20, 30, 40, 50}));
    }

    void readsUnitsInWindows1252()
    {
        for (const char* header : {"f [kHz];A1 (\xB5m);B1 / N\n", "f;A1;B1\nkHz;\xB5m;N\n"}) {
            const Batch batch = importTable(QByteArray(header) + "1;2;3\n1;4;5\n").batch;
            QCOMPARE(batch.inputs.at(0), (Channel{"A1", "µm"}));
            QCOMPARE(batch.outputs.at(0).unit, "N");
            QCOMPARE(batch.axisChannel.unit, "kHz");
        }
    }

    void readsNamesInAnyEncoding()
    {
        const QString text = "x,Ω ‰\n1,2\n3,4\n";
        for (const auto encoding : {QStringEncoder::Utf8, QStringEncoder::Utf16LE, QStringEncoder::Utf16BE,
                                    QStringEncoder::Utf32LE, QStringEncoder::Utf32BE})
            for (const auto mark : {QStringEncoder::Flag::WriteBom, QStringEncoder::Flag::Default}) {
                const QByteArray bytes = QStringEncoder(encoding, mark)(text);
                QCOMPARE(columnAndNotes(bytes.toStdString(), "Ω ‰"), "2 4|");
            }
        QCOMPARE(columnAndNotes("x,\x80 \x89\n1,2\n3,4\n", "€ ‰"), "2 4|");
        QCOMPARE(columnAndNotes("x,\x81\x8b\n1,2\n3,4\n"), "1 3|"); // Shift JIS
    }

    void neverEndsAtAZeroByte()
    {
        using namespace std::string_literals;
        VERIFY_CONTAINS(refusalOfRecording("x,y\n1,2\n3,4\n5,6\n\0,8\n"s), "zero character");
        const std::u16string wide = u"\uFEFFx\n1\n2\n\0\n4\n"s;
        VERIFY_CONTAINS(refusalOfRecording(std::string(asText(std::as_bytes(std::span(wide))))), "UTF-8");
    }

    void takesColumnsByName()
    {
        const Batch batch =
            importTable("f,x,force,y\n1,2,3,4\n1,5,6,7\n", {{.a = "y,x", .b = "force"}}).batch;
        QCOMPARE(batch.a, (Buffer<Complex>{4, 7, 2, 5}));
        QCOMPARE(batch.inputs.at(0).name, "y");
    }

    void reportsEmptyCells()
    {
        const Input imported = importTable(sampleTable().replace(",221,", ",,").toUtf8());
        QVERIFY(std::isnan(imported.batch.input(1, 1, 0).real()));
        VERIFY_CONTAINS(QString::fromStdString(imported.notes.back()), "line 7, column 4");
    }

    void keepsALineOfEmptyCells()
    {
        for (const char* text : {"x,y\n1,2\n,\n3,4\n", "x\ty\n1\t2\n\t\n3\t4\n", ",\nx,y\n1,2\n,\n\n3,4\n,\n",
                                 "x y\n1 2\n- -\n3 4\n", "x\n1\n\n3\n5\n"}) {
            VERIFY_CONTAINS(columnAndNotes(text), "1 nan 3");
            VERIFY_CONTAINS(columnAndNotes(text), "read as NaN");
        }
        QCOMPARE(columnAndNotes(",\nx,y\n1,2\n\n3,4\n,\n"), "1 3|");
        QCOMPARE(columnAndNotes("x\n\n1\n\n3\n\n5\n"), "1 3 5|");
        VERIFY_CONTAINS(columnAndNotes("t,x\n0,1\n,\n1,3\n"), "1 3|Lines of only separators");
    }

    void takesNoFailedSampleForUnitsOrHeader()
    {
        const std::string rest = "3,4\n5,6\n7,8\n9,10\n";
        VERIFY_CONTAINS(columnAndNotes("x,y\nNA,NA\n" + rest), "nan 3 5 7 9|2 empty cells");
        VERIFY_CONTAINS(columnAndNotes("x,y\n1,2\n-,-\n" + rest), "1 nan 3 5 7 9|");
        VERIFY_CONTAINS(columnAndNotes("-,-\n" + rest, "#1"), "nan 3 5 7 9|");
        for (const char* start : {"x,y\nERR,ERR\n", "x,y\n#DIV/0!,#DIV/0!\n", "x,y\n1,2\nlost,lost\n"})
            VERIFY_CONTAINS(recordingRefusal([&] { columnAndNotes(start + rest); }), "not a number");
        VERIFY_CONTAINS(columnAndNotes("x,y\n-,-\n" + rest), "3 5 7 9|Line 2 is read as units");
        QCOMPARE(OpenedRecording("x,y\nnA,nA\n" + rest).info("x").unit, "nA");
    }

    void needsTheSameRowsOnEachPage()
    {
        VERIFY_CONTAINS(refusalOfTable(sampleTable().replace("\n3,4,", "\n3,5,")),
                        "page 3 has row 5, on line 13, where page 1 has row 4");
        QCOMPARE(refusalOfTable("page,row,A1,B1\n1,1,2,3\n1,2,4,5\n2,3,6,7\n2,4,8,9\n"), "");
    }

    void refusesWithThePlaceAndTheCause()
    {
        VERIFY_CONTAINS(refusalOfTable(sampleTable().replace(",221,", ",22l,")),
                        "line 7, column 4 (A1_re) holds '22l'");
        VERIFY_CONTAINS(refusalOfTable(sampleTable().replace(",221,", ",")), "line 7 has too few cells");
        VERIFY_CONTAINS(refusalOfTable(sampleTable().chopped(20)), "truncated");
        VERIFY_CONTAINS(refusalOfTable(eachLine(sampleTable(), "^3,2,.*\n", "")),
                        "page 3, from line 10, has 3");
        VERIFY_CONTAINS(refusalOfTable(sampleTable().replace("\n3,2,", "\n3,1,")), "lines 10 and 11");
        VERIFY_CONTAINS(refusalOfTable(sampleTable().replace("A2_im", "note")), "no imaginary part");
        VERIFY_CONTAINS(refusalOfTable("f,A1_mag,A1_phase,B1\n1,2,3,4\n"), "magnitude or a phase");
        VERIFY_CONTAINS(refusalOfTable("f,A1,B1\n1,\"1,234\",2.5\n1,3.5,4\n"), "decimal or for thousands");
        VERIFY_CONTAINS(refusalOfTable(partsHeader), "no line of numbers");
    }

    void readsNumbersAsPeopleTypeThem()
    {
        for (const auto& [text, value] :
             std::initializer_list<std::pair<const char*, Complex>>{{"+1.5", 1.5},
                                                                    {"1.5D2", 150},
                                                                    {"−2", -2},
                                                                    {"1,234.5", 1234.5},
                                                                    {"3-i", {3, -1}},
                                                                    {"1e-1 + 2e+1j", {0.1, 20}},
                                                                    {"2i", {0, 2}},
                                                                    {"1+-2i", {1, -2}}}) {
            const CsvCell cell = parseCsvCell(text, '.');
            QVERIFY2(cell.kind == CsvCell::Kind::Number && cell.value == value, text);
        }
        for (const char* text : {"1.2.3", "--1", "1 2", "12 mm", "0x10", "1+2", "#DIV/0!"})
            QVERIFY2(parseCsvCell(text, '.').kind == CsvCell::Kind::Text, text);
    }
};

PAGEFIT_SUITE(CsvReaderTest);

} // namespace pagefit

#include "csv_reader_test.moc"
