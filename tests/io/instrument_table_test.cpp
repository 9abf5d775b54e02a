#include "io/results/results.h"
#include "tests/io/instrument_files.h"
#include "tests/io/sample_pages.h"
#include "tests/support/suite.h"

#include <zlib.h>

namespace pagefit {
namespace {

std::string lvmFile(const std::string& body)
{
    return "LabVIEW Measurement\t\r\nSeparator\tTab\r\nDate\t2020/01/02\r\n***End_of_Header***\t\r\n\t\r\n" +
           body;
}

std::string lvmHeader(double start, int samples = rigSamples, const std::string& step = "0.002000")
{
    return fmt::format(
        "Notes\tno "
        "1\nChannels\t2\nSamples\t{0}\t{0}\nTime\t10:00:00.5\t10:00:00.5\nY_Unit_Label\tN\tg\nX_"
        "Dimension\tTime\tTime\n"
        "X0\t{1:.6E}\t{1:.6E}\nDelta_X\t{2}\t{2}\n***End_of_Header***\t\t\nX_Value\tForce\tTip\tComment\n",
        samples, start, step);
}

std::string storedZip(const std::vector<std::pair<std::string, std::string>>& entries)
{
    ByteWriter body;
    ByteWriter directory;
    for (const auto& [name, content] : entries) {
        const auto size = static_cast<int>(content.size());
        const auto checksum =
            static_cast<std::uint32_t>(crc32(0, reinterpret_cast<const Bytef*>(content.data()), size));
        const std::string facts =
            ByteWriter()
                .add(Short{20}, 0, 0x210000, checksum, size, size, static_cast<Short>(name.size()), Short{0})
                .bytes;
        directory.raw("PK\1\2")
            .add(Short{20})
            .raw(facts)
            .add(Short{0}, 0, 0, static_cast<int>(body.bytes.size()))
            .raw(name);
        body.raw("PK\3\4").raw(facts).raw(name).raw(content);
    }
    const auto count = static_cast<Short>(entries.size());
    return body.bytes + directory.bytes +
           ByteWriter()
               .raw("PK\5\6")
               .add(0, count, count, static_cast<int>(directory.bytes.size()),
                    static_cast<int>(body.bytes.size()), Short{0})
               .bytes;
}

/// Its texts are Time, Force [N] and Tip [g], and its styles 1 and 2 show a time.
std::string workbookOf(const std::vector<std::pair<std::string, std::string>>& sheets)
{
    std::string list;
    std::string links =
        R"(<Relationship Id="s" Type="x/sharedStrings" Target="texts.xml"/><Relationship Id="t" Type="x/styles" Target="/xl/styles.xml"/>)";
    std::vector<std::pair<std::string, std::string>> parts{
        {"xl/texts.xml", "<sst><si><t>Time</t></si><si><r><t>For</t></r><r><t>ce "
                         "[N]</t></r><rPh><t>x</t></rPh></si><si><t>Tip [g]</t></si></sst>"},
        {"xl/styles.xml",
         R"(<styleSheet><numFmts><numFmt numFmtId="164" formatCode="hh:mm:ss.000"/><numFmt numFmtId="165" formatCode="0.0&quot; s&quot;"/></numFmts>)"
         R"(<cellStyleXfs><xf numFmtId="21"/></cellStyleXfs><cellXfs><xf numFmtId="165"/><xf numFmtId="164"/><xf numFmtId="33"/></cellXfs></styleSheet>)"}};
    for (const auto& [name, rows] : sheets) {
        list += fmt::format(R"(<sheet name="{}" r:id="r{}"/>)", name, parts.size());
        links += fmt::format(R"(<Relationship Id="r{0}" Type="x/worksheet" Target="sheet{0}.xml"/>)",
                             parts.size());
        parts.emplace_back(fmt::format("xl/sheet{}.xml", parts.size()),
                           "<x:worksheet><x:sheetData>" + rows + "</x:sheetData></x:worksheet>");
    }
    parts.emplace_back("xl/workbook.xml", "<workbook><sheets>" + list + "</sheets></workbook>");
    parts.emplace_back("xl/_rels/workbook.xml.rels", "<Relationships>" + links + "</Relationships>");
    return storedZip(parts);
}

const char* const sheetHeader =
    R"(<row r="3"><c r="B3" t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="s"><v>2</v></c></row>)";
const char* const sheetRow =
    R"(<row><c r="B1"><v>{t}</v></c><c><v>{u}</v></c><c><f>2*C1</f><v>{y}</v></c></row>)";

} // namespace

class InstrumentTableTest : public QObject {
    Q_OBJECT
private slots:
    void readsTheRecording_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("expected");
        const auto add = [](const char* name, const std::string& bytes,
                            const char* expected = "500 Hz: Force [N], Tip [g]") {
            QTest::newRow(name) << QByteArray::fromStdString(bytes) << expected;
        };
        const std::string timed = rigLines("{t},{u},{y}\n");
        const std::string untimed = "Force [N],Tip [g]\n" + rigLines("{u},{y}\n");
        add("a time column with no name", ",Force [N],Tip [g]\n" + timed);
        add("units below an axis", "x-axis,Force,Tip\nsecond,N,g\n" + timed);
        add("a start and an increment",
            "X,Force,Tip,Start,Increment,\nSequence,N,g,-1,2e-3\n" + rigLines("{n},{u},{y},\n"));
        add("a logger's settings", "Sampling Rate(Hz),500,\nCH No.,CH1,CH2\nCH "
                                   "Name,Force,Tip\nRange,2.5,1.5\nOffset,0.5,0.5\nUnit,N,g\n" +
                                       timed);
        add("settings right above the data",
            "Time,Force [N],Tip [g]\nRange,2.5,1.5\nOffset,0.5,0.5\n" + timed);
        add("a scope's settings", "\"Channel Data\",\"Force\",\"Tip\"\n\"Inverted = \",\"NO\",\"NO\"\n\"Time "
                                  "(s)\",\"Level (N)\",\"Level (g)\"\n" +
                                      timed);
        add("keys in a column of their own", "Model,X\nTraceName,Force,Tip\nVUnit,N,g\nBlockSize,64,"
                                             "64\nHResolution,2e-3,2e-3\nHOffset,-0.1,-0.1\nHUnit,s,s\n" +
                                                 rigLines(",{u},{y}\n"));
        add("dates to the second", "Sampling interval,2ms\nDate&Time,Force [N],Tip [g]\n" +
                                       rigLines("2020/01/02 10:00:00,{u},{y}\n", 0, 30) +
                                       rigLines("2020/01/02 10:00:01,{u},{y}\n", 30));
        add("a rate in a comment", "# sample rate = 0.5 kHz\n" + untimed);
        add("a step with its unit apart", "Sampling interval,2,ms\n" + untimed);
        add("a decimal comma in a setting",
            "Abtastrate: 500,0 Hz\nForce [N];Tip [g]\n" +
                QString::fromStdString(rigLines("{u};{y}\n")).replace('.', ',').toStdString());
        add("ISO dates", "stamp,Force [N],Tip [g]\n" + rigLines("2020-01-02T10:59:59.{ms:03}Z,{u},{y}\n"));
        add("dates over midnight",
            "when;Force [N];Tip [g]\n" + rigLines("01/02/2020 11:59:59,9{ms:02} PM;{u};{y}\n", 0, 50) +
                QString::fromStdString(rigLines("02/02/2020 12:00:00,{ms:03} AM;{u};{y}\n", 50))
                    .replace(":00,1", ":00,0")
                    .toStdString());
        add("lvm with one X column", lvmFile(lvmHeader(0) + rigLines("{t}\t{u}\t{y}\n")));
        add("lvm with none, and decimal commas",
            QString::fromStdString(lvmFile(lvmHeader(0) + rigLines("\t{u}\t{y}\n")))
                .replace('.', ',')
                .toStdString());
        add("lvm with commas between",
            QString::fromStdString(lvmFile(lvmHeader(0) + rigLines("{t}\t{u}\t{y}\ta remark\n")))
                .replace('\t', ',')
                .toStdString());
        add("lvm with a header for each segment",
            lvmFile(lvmHeader(0, 32) + rigLines("{t}\t{u}\t{y}\n", 0, 32) + "\t\n" + lvmHeader(0.064, 32) +
                    rigLines("{t}\t{u}\t{y}\n", 32)));
        add("lvm with those and no X column", lvmFile(lvmHeader(0, 32) + rigLines("\t{u}\t{y}\n", 0, 32) +
                                                      "***Start_Special***\n\t1\t2\n***End_Special***\n" +
                                                      lvmHeader(0.064, 32) + rigLines("\t{u}\t{y}\n", 32)));
        add("lvm with an X column for each channel",
            lvmFile("Samples\t64\t\t64\nY_Unit_Label\tN\t\tg\nDelta_X\t0.002\t\t0.002\n***End_of_Header***"
                    "\nX_Value\tForce\tX_Value\tTip\tComment\n" +
                    rigLines("{t}\t{u}\t{t}\t{y}\n")));
        add("a workbook's second sheet",
            workbookOf({{"About", R"(<row><c t="inlineStr"><is><t>rig</t></is></c></row>)"},
                        {"Run 1", sheetHeader + rigLines(sheetRow)}}));
        add("a workbook with two tables",
            workbookOf({{"Set", "<row><c><v>3</v></c></row>"}, {"Run 1", sheetHeader + rigLines(sheetRow)}}));
        std::string dated = sheetHeader;
        for (int n = 0; n < rigSamples; ++n)
            dated += fmt::format(
                R"(<row><c r="B1" s="1"><v>{:.15g}</v></c><c><v>{}</v></c><c><v>{}</v></c></row>)",
                45000.4 + n / 500.0 / 86400, rigInput(n), rigOutput(n));
        add("a workbook's times of day", workbookOf({{"Log", dated}}));
    }

    void readsTheRecording()
    {
        QFETCH(QByteArray, bytes);
        QFETCH(QString, expected);
        QCOMPARE(rigAsRead(bytes.toStdString(), "Force", "Tip"), expected);
    }

    void keepsTheNamesThatAHeaderOfUnitsGave()
    {
        QCOMPARE(rigAsRead("x-axis,1,2\nsecond,Volt,Volt\n" + rigLines("{t},{u},{y}\n"), "Volt", "Volt#3"),
                 "500 Hz: 1 [Volt], 2 [Volt]");
    }

    void takesAFileForEachChannelOfAScope()
    {
        const ScratchFolder folder;
        for (const auto& [name, value] :
             {std::pair<std::string, std::string>{"CH1", "{u}"}, {"CH2", "{y}"}}) {
            const std::string end = ",,{t}," + value + ",\r\n";
            folder.write(name + ".csv", rigLines("Sample Interval,2e-3" + end, 0, 1) +
                                            rigLines(std::string("Source,").append(name).append(end), 1, 2) +
                                            rigLines("Vertical Units,V" + end, 2, 3) +
                                            rigLines("," + end, 3));
        }
        const Source source = openSource({folder / "CH1.csv", folder / "CH2.csv"});
        QCOMPARE(rigAsRead(source, "CH1:#5", "CH2:CH2"), "500 Hz: CH1 [V], CH2 [V]");
    }

    void neverTakesAWrongRateSilently()
    {
        const std::string untimed = "u,y\n" + rigLines("{u},{y}\n");
        VERIFY_CONTAINS(rigAsRead("fs,500\ndt,0.001\n" + untimed, "u", "y"),
                        "500 Hz by 'fs', and 1000 Hz by 'dt'");
        QCOMPARE(rigAsRead("fs,2000\ntime,u,y\n" + rigLines("{t},{u},{y}\n"), "u", "y"),
                 "500 Hz: u [], y []");
        VERIFY_CONTAINS(rigAsRead("fs,2000\n,u,y\n" + rigLines("{t},{u},{y}\n"), "u", "y"),
                        "two sample rates: 500 Hz");
        VERIFY_CONTAINS(rigAsRead("fs,500\n" + untimed, "u", "y", 400),
                        "400 Hz: u [], y [] The rate was given as 400 Hz, but 'u' in rig has 500 Hz");
        for (const char* other : {"Rate,5 mm/min\n", "Sample rate;1,000\n"})
            VERIFY_CONTAINS(rigAsRead(other + untimed, "u", "y"), "does not give the sample rate");
        VERIFY_CONTAINS(rigAsRead("position,u,y\n" + rigLines("{t},{u},{y}\n"), "u", "y"),
                        "does not give the sample rate");
    }

    void takesTheOneRoundRateThatFitsARoundedStep()
    {
        const auto read = [](const char* step, std::optional<double> rate = {}) {
            return rigAsRead(lvmFile(lvmHeader(0, rigSamples, step) + rigLines("\t{u}\t{y}\n")), "Force",
                             "Tip", rate);
        };
        for (const auto& [step, rate] : {std::pair{"0.000977", "1024"},
                                         {"0.000039", "25600"},
                                         {"0.000100", "10000"},
                                         {"0.000195", "5120"},
                                         {"0.003000", "333.3333333"},
                                         {"0.000605", "1652.892562"}})
            QCOMPARE(read(step), QString(rate) + " Hz: Force [N], Tip [g]");
        VERIFY_CONTAINS(read("0.000020"), "50000 Hz: Force [N], Tip [g] Delta_X is rounded");
        QCOMPARE(read("0.000020", 51200), "51200 Hz: Force [N], Tip [g]");
    }

    void convertsTheUnitsOfSegments()
    {
        const auto withSecond = [](const char* unit) {
            std::string second = lvmHeader(0.064, 32);
            second.replace(second.find("N\tg") + 2, 1, unit);
            return lvmFile(lvmHeader(0, 32) + rigLines("\t{u}\t{y}\n", 0, 32) + second +
                           rigLines("\t{u}\t{y}e3\n", 32));
        };
        QVERIFY(qFuzzyCompare(OpenedRecording(withSecond("mg")).samples("Tip").back(),
                              rigOutput(rigSamples - 1)));
        VERIFY_CONTAINS(rigAsRead(withSecond("V"), "Force", "Tip"), "its unit changes from 'g' to 'V'");
    }

    void leavesOutAStrayCellOfASheet()
    {
        for (const char* stray :
             {R"(<row r="1048576"><c r="ZZ1"><v>1</v></c></row>)",
              R"(<row r="900000"><c r="C1"><v>1</v></c></row>)", R"(<row><c r="XFD1"><v>1</v></c></row>)"}) {
            const OpenedRecording file(workbookOf({{"Run", sheetHeader + rigLines(sheetRow) + stray}}));
            QCOMPARE(rigAsRead(file.source, "Force", "Tip"), "500 Hz: Force [N], Tip [g]");
            VERIFY_CONTAINS(QString::fromStdString(file.source.notes.at(0)), "far from the table: 1 cell");
        }
        VERIFY_CONTAINS(
            refusalOfRecording(workbookOf(
                {{"Run", rigLines(R"(<row r="1{n:02}000"><c><v>1</v></c><c r="ZZ1"><v>1</v></c></row>)")}})),
            "scattered");
    }

    void readsEastAsianTimes()
    {
        std::string rows = sheetHeader;
        for (int n = 0; n < rigSamples; ++n)
            rows += fmt::format(R"(<row><c r="B1" s="2"><v>{}</v></c><c><v>{}</v></c><c><v>{}</v></c></row>)",
                                45000 + n / 43200.0, rigInput(n), rigOutput(n));
        QCOMPARE(rigAsRead(workbookOf({{"Run", rows}}), "Force", "Tip"), "0.5 Hz: Force [N], Tip [g]");
    }

    void acceptsJitterButNoGap()
    {
        std::string jittery = "time,u,y\n";
        for (int n = 0; n < rigSamples; ++n)
            jittery +=
                fmt::format("{:.6f},{},{}\n", n / 500.0 + n * 7 % 5 * 5.1e-5, rigInput(n), rigOutput(n));
        VERIFY_CONTAINS(rigAsRead(jittery, "u", "y"), "(--rate 500)");
        QCOMPARE(rigAsRead(jittery, "u", "y", 500), "500 Hz: u [], y []");
        for (const auto& [header, stamp] : {std::pair<std::string, std::string>{"time", "{t}"},
                                            {"", "{t}"},
                                            {"CH No.", "{t}"},
                                            {"stamp", "10:00:00.{ms:03}"}})
            VERIFY_CONTAINS(rigAsRead(header + ",u,y\n" + rigLines(stamp + ",{u},{y}\n", 0, 20) +
                                          rigLines(stamp + ",{u},{y}\n", 21),
                                      "u", "y", 500),
                            "at sample 21");
    }

    void refusesABadCellAmongTheTimes()
    {
        for (const auto& [header, stamp] : {std::pair<std::string, std::string>{"time,u,y\n", "{t},"},
                                            {",u,y\n", "{t},"},
                                            {"stamp,u,y\n", "10:00:00.{ms:03},"}})
            VERIFY_CONTAINS(
                rigAsRead(fmt::format("{}{}#DIV/0!,1,2\n{}", header, rigLines(stamp + "{u},{y}\n", 0, 9),
                                      rigLines(stamp + "{u},{y}\n", 10)),
                          "u", "y", 500),
                "'#DIV/0!'");
        VERIFY_CONTAINS(rigAsRead(lvmFile(lvmHeader(0) + rigLines("{t}\t{u}\t{y}\n") + "oops\t1\t2\n"),
                                  "Force", "Tip", 500),
                        "'oops'");
    }

    void takesAnXColumnOnlyForChannelsSampledAlike()
    {
        VERIFY_CONTAINS(
            rigAsRead(lvmFile("Delta_X\t0.002\t0.004\nX_Value\tu\ty\n" + rigLines("{t}\t{u}\t{y}\n")), "u",
                      "y"),
            "'y' in rig has 250 Hz");
    }

    void takesSeparateCapturesAsRuns()
    {
        for (const char* line : {"{t}\t{u}\t{y}\n", "\t{u}\t{y}\n"}) {
            const std::string capture = lvmHeader(0) + rigLines(line);
            const OpenedRecording file(lvmFile(fmt::format("{0}{0}{0}", capture)));
            const RecordingSize size = planRecording(file.source, {{"Force"}, {"Tip"}}).size;
            QVERIFY(size.runs == 3 && size.samples == rigSamples && size.rate == 500);
        }
        VERIFY_CONTAINS(rigAsRead(lvmFile(lvmHeader(0) + rigLines("{t}\t{u}\t{y}\n") + lvmHeader(0) +
                                          rigLines("{t}\t{u}\t{y}\n", 0, 9)),
                                  "Force", "Tip"),
                        "uneven");
    }

    void saysWhatIsWrongWithAWorkbook()
    {
        const auto afterRows = [](const std::string& row) {
            return workbookOf({{"Run", sheetHeader + rigLines(sheetRow) + row}});
        };
        VERIFY_CONTAINS(
            rigAsRead(afterRows(R"(<row><c r="B1"><v>0.128</v></c><c><v>1</v></c><c><f>C1</f></c></row>)"),
                      "Force", "Tip"),
            "line 68, column 4 (Tip) holds 'a formula with no stored value'");
        VERIFY_CONTAINS(refusalOfRecording(afterRows("<row><c></row>")), "XML is unreadable");
        VERIFY_CONTAINS(refusalOfRecording(afterRows(R"(<row><c r="XFE1"><v>1</v></c></row>)")),
                        "more than 16384 columns");
        VERIFY_CONTAINS(refusalOfRecording(afterRows(R"(<row r="2000000"/>)")), "out of order");
        QCOMPARE(rigAsRead(workbookOf({{"Broken", "<row>"}, {"Run", sheetHeader + rigLines(sheetRow)}}),
                           "Force", "Tip"),
                 "500 Hz: Force [N], Tip [g]");
    }

    void namesFormatsThatItDoesNotRead()
    {
        using namespace std::string_literals;
        VERIFY_CONTAINS(refusalOfRecording("PAR1\x15\x04\0"s), "Parquet");
        VERIFY_CONTAINS(refusalOfRecording("CDF\x01\0\0\0\0"s), "NetCDF");
        VERIFY_CONTAINS(refusalOfRecording("MDF     4.10    TGT 15.0" + std::string(80, '\0')), "MDF4");
        for (const auto& [bytes, name] :
             {std::pair{"MULTI_STREAM_FILE_VER02105\0"s, "Dewesoft"},
              {"\x94\x13\0\1"s, "catman"},
              {"|CF,2,1,1;|CK,1,3,1,1;\r\n1,2\r\n"s, "imc"},
              {"FORMAT" + std::string(122, '\0') + "NUM_HEADER_BLOCKS", "RPC III"}}) {
            VERIFY_CONTAINS(refusalOfRecording(bytes), name);
            const ScratchFolder folder;
            folder.write("raw.mat", bytes);
            VERIFY_CONTAINS(recordingRefusal([&] { checkTargets({folder / "raw.mat"}, {}, false); }),
                            "--overwrite");
        }
    }

    void findsANameWithAComma()
    {
        const OpenedRecording file("t,\"Force, left\",y\n" + rigLines("{t},{u},{y}\n"));
        QCOMPARE(
            findChannels(file.source, std::vector<std::string>{"Force", "left", "y"}, {}).at(0).channel.name,
            "Force, left");
    }
};

PAGEFIT_SUITE(InstrumentTableTest);

} // namespace pagefit

#include "instrument_table_test.moc"
