#include "io/import/import_response.h"
#include "io/import/open_analysis.h"
#include "tests/io/instrument_files.h"
#include "tests/io/mat_files.h"
#include "tests/io/sample_pages.h"
#include "tests/support/suite.h"

#include <numbers>

namespace pagefit {
namespace {

constexpr int analyserLines = 8;

Complex analyserValue(double hertz)
{
    return 10.0 / Complex(1, hertz / 200);
}

/// A line for each of 100 to 800 Hz. {re2} and {im2} are twice the response, and {n...} is minus what
/// follows.
std::string sweepLines(const std::string& pattern, const std::vector<int>& order = {1, 2, 3, 4, 5, 6, 7, 8})
{
    std::string text;
    for (const int line : order) {
        const Complex x = analyserValue(100.0 * line);
        const double degrees = std::arg(x) * 180 / std::numbers::pi;
        text += fmt::format(fmt::runtime(pattern), fmt::arg("n", line), fmt::arg("f", 100 * line),
                            fmt::arg("khz", line / 10.0), fmt::arg("w", 200 * std::numbers::pi * line),
                            fmt::arg("re", x.real()), fmt::arg("im", x.imag()), fmt::arg("nim", -x.imag()),
                            fmt::arg("re2", 2 * x.real()), fmt::arg("im2", 2 * x.imag()),
                            fmt::arg("mag", std::abs(x)), fmt::arg("mag2", 2 * std::abs(x)),
                            fmt::arg("db", 20 * std::log10(std::abs(x))), fmt::arg("deg", degrees),
                            fmt::arg("ndeg", -degrees), fmt::arg("mrad", 1000 * std::arg(x)));
    }
    return text;
}

/// "8 lines: 1 2" where the entries are these multiples of the response; or else the refusal.
QString sweepAsRead(const std::string& bytes, const std::vector<Edit>& edits = {})
{
    const ScratchFolder folder;
    folder.write("sweep", bytes);
    try {
        OpenRequest request = requestFor({folder / "sweep"}, edits);
        const std::shared_ptr<const Response> response = openAnalysis(request).finished;
        if (!response)
            return "pages";
        std::string text = fmt::format("{} lines:", response->hertz.size());
        for (std::size_t entry = 0; entry < response->entries(); ++entry) {
            const double gain = (response->x[entry] / analyserValue(response->hertz[0])).real();
            for (std::size_t line = 0; line < response->hertz.size(); ++line)
                if (!(std::abs(response->x[line * response->entries() + entry] /
                                   analyserValue(response->hertz[line]) -
                               gain) < 1e-5 * std::abs(gain)))
                    return QString("entry %1 is wrong on line %2").arg(entry).arg(line);
            text += fmt::format(" {:.4g}", gain);
        }
        return QString::fromStdString(text);
    } catch (const InputError& error) {
        return error.what();
    }
}

std::string uffSweep(const char* entity, int node, const char* axisUnit, double step, const char* unit,
                     const char* pattern)
{
    return fmt::format("    -1\n    58\nNONE\nNONE\nNONE\nNONE\nNONE\n    4{:10}    0{:10} {:10}{:10}   3 "
                       "NONE      {:10}   3\n"
                       "{:10}{:10}{:10}{:13.5E}{:13.5E}{:13.5E}\n",
                       0, 0, entity, node, 1, 6, analyserLines, 1, step, step, 0.0) +
           fmt::format("{0:10}    0    0    0 {1:20} {2}\n{3:10}    0    0    0 {1:20} {4}\n{5:10}    0    0 "
                       "   0 {1:20} N\nNONE\n",
                       18, "NONE", axisUnit, 12, unit, 13) +
           sweepLines(pattern) + "    -1\n";
}

MatValue matSweep(std::initializer_list<double> gains, bool led = false)
{
    std::array<ByteWriter, 2> parts;
    for (int line = 1; led && line <= analyserLines; ++line) {
        parts[0].add(100.0 * line);
        parts[1].add(0.0);
    }
    for (const double gain : gains)
        for (int line = 1; line <= analyserLines; ++line) {
            parts[0].add(gain * analyserValue(100.0 * line).real());
            parts[1].add(gain * analyserValue(100.0 * line).imag());
        }
    return matMatrix(0x806, analyserLines, gains.size() + (led ? 1 : 0),
                     matElement(9, parts[0].bytes) + matElement(9, parts[1].bytes));
}

} // namespace

class AnalysersTest : public QObject {
    Q_OBJECT

    static void addColumns()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("expected");
    }

    static void add(const char* name, const std::string& bytes, const char* expected = "8 lines: 1")
    {
        QTest::newRow(name) << QByteArray::fromStdString(bytes) << expected;
    }

    static void addTable(const char* header, const std::string& pattern, const char* expected = "8 lines: 1")
    {
        add(header, header + ('\n' + sweepLines(pattern + '\n')), expected);
    }

    static void checkRow()
    {
        QFETCH(QByteArray, bytes);
        QFETCH(QString, expected);
        if (expected.contains("lines:"))
            QCOMPARE(sweepAsRead(bytes.toStdString()), expected);
        else
            VERIFY_CONTAINS(sweepAsRead(bytes.toStdString()), expected);
    }

private slots:
    void readsHeadings_data()
    {
        addColumns();
        addTable("Frequency (Hz),Re(Z) (Ohm),-Im(Z) (Ohm)", "{f},{re},{nim}");
        addTable("freq/Hz\tRe(Z)/Ohm\t-Im(Z)/Ohm\t|Z|/Ohm\tPhase(Z)/deg\ttime/s\tRe(Y)/Ohm-1\tIm(Y)/"
                 "Ohm-1\tPhase(Y)/deg",
                 "{f}\t{re}\t{nim}\t{mag}\t{deg}\t{n}\t1\t2\t3");
        addTable("Freq/kHz, Z'/ohm, Z\"/ohm, Z/ohm, Phase/deg", "{khz}, {re}, {im}, {mag}, {deg}");
        addTable("Index;Frequency (Hz);Z' (Ω);-Z'' (Ω);Z (Ω);-Phase (°);Time (s)",
                 "{n};{f};{re};{nim};{mag};{ndeg};{n}");
        addTable("freq / Hz,neg. Phase / °,Z / Ohm", "{f},{ndeg},{mag}");
        addTable("Frequency\t Zre\t Zimg", "{f}\t {re}\t {im}");
        addTable("f_kHz,Hr,Hi", "{khz},{re},{im}");
        addTable("omega,magdB,phase_mrad", "{w},{db},{mrad}");
        addTable("Freq. [rad/s],Betrag [dBV],Phase [Grad]", "{w},{db},{deg}");
        addTable("Frequency (Hz),Magnitude (dBm),Phase (mrad)", "{f},{db},{mrad}");
        addTable("Frequency,Resistance,Reactance", "{f},{re},{im}");
        addTable("Freq(kHz),R,X", "{khz},{re},{im}");
        addTable("Frequency (Hz),G,B,Magnitude (S),Phase (deg)", "{f},1,2,{mag},{deg}");
        addTable("#, Frequency (Hz), Amplitude (Vpp), Gain (dB), Phase (\xB0)", "{n}, {f}, 0.2, {db}, {deg}");
        addTable("Frequency,Amplitude (Vpp),CH2 Gain (dB),Phase (deg)", "{f},0.2,{db},{deg}");
        addTable("Stimulus(Hz),S21(DB),S21(DEG)", "{f},{db},{deg}");
        addTable("Frequency,Magnitude (CH1),Phase (CH1)", "{f},{mag},{mrad}e-3");
        addTable("Frequency (Hz);Trace 1: Gain: Magnitude (dB);Trace 2: Gain: Phase (°)", "{f};{db};{deg}");
        addTable(
            "Frequency (Hz);Trace 1: Real ();Trace 1: Imaginary ();Trace 2: Real ();Trace 2: Imaginary ()",
            "{f};{re};{im};{re};{im}");
        addTable("Frequency,Ch 1 Magnitude (dB),Ch 2 Magnitude (dB),Ch 2 Phase (deg)", "{f},0,{db},{deg}");
        addTable("Frequency,Tip mag,Base mag,Base phase (deg),Tip phase (deg)",
                 "{f},{mag},{mag2},{deg},{deg}", "8 lines: 1 2");
        addTable("Frequency,Left mag,Right mag,Right phase (rad),Left phase (deg)",
                 "{f},{mag},{mag2},{mrad}e-3,{deg}", "8 lines: 1 2");
        addTable("f,Lower bearing real,Lower bearing imag,Low speed real,Low speed imag",
                 "{f},{re},{im},{re2},{im2}", "8 lines: 1 2");
        addTable("f,-X real,-X imag,Y real,Y imag", "{f},{re},{im},{re2},{im2}", "8 lines: 1 2");
        addTable("f,Magnitude,Magnitude low,Phase (deg),Phase low (deg),Coherence", "{f},{mag},1,{deg},2,1");
        addTable("f,Tip re (mm/N),Tip im (mm/N),Base re (m/N),Base im (m/N)", "{f},{re},{im},{re}e-3,{im}e-3",
                 "8 lines: 1 1");
        addTable("Freq,Mag,Phase (deg),Freq,Mag,Phase (deg)", "{f},{mag},{deg},{f},{mag2},{deg}",
                 "8 lines: 1 2");
        addTable("Frequency(Hz),E Real,E Imag,I Real,I Imag,Z Real,Z Imag", "{f},1,2,3,4,{re},{im}");
        addTable("f,Z Real,Z Imag,Z2 Real,Z2 Imag,|I|/A", "{f},{re},{im},0,0,1");
        addTable("f (Hz),X (V),Y (V),R (V),Theta (deg)", "{f},{re},{im},{mag},{deg}");
        addTable("Frequency（kHz）,Magnitude（dB）,Phase（deg）", "{khz},{db},{deg}");
        addTable("Frequency Z real Z imag", "{f} {re} {im}");

        addTable("Frequency (order),Real,Imag", "{f},{re},{im}", "'order', which is no unit of frequency");
        addTable("w,Real,Imag", "{w},{re},{im}", "--axis-unit rad/s");
        addTable("Frequency,Magnitude (Np),Phase (deg)", "{f},{mag},{deg}", "--parts ratio-deg");
        addTable("Frequency,Magnitude (dB),Phase(gon)", "{f},{db},{deg}", "the unit 'gon'");
        addTable("Frequency,Z',Z'',Phase (deg)", "{f},{re},{nim},{deg}", "--parts real-minus-imag");
        addTable("Freq,Re,Im,Freq,Re,Im", "{f},{re},{im},{f}1,{re},{im}", "not clear which");
        addTable("Frequency,Input magnitude,Input phase,Output magnitude,Output phase", "{f},1,0,{mag},{deg}",
                 "not clear which");
        addTable("Frequency,Left,Right,Phase (deg)", "{f},1,{mag},{deg}", "Take Right as the magnitude");
        addTable("Frequency,force_re,force_im,tip_re,tip_im", "{f},1,0,{re},{im}", "--a force --b tip");
        addTable("f,A1_re,A1_im", "{f},{re},{im}", "there is no B");
        addTable("f,A1_mag,A1_phase,B1_mag,B1_phase", "{f},1,0,{mag},{deg}", "magnitude or a phase");
        addTable("f,re,im", "{f},{re},x{im}", "line 2, column 3");
    }

    void readsHeadings() { checkRow(); }

    void readsLayouts_data()
    {
        addColumns();
        const std::string parts = sweepLines("{f},{re},{im}\n");
        add("stars", "* made by a program\n* Freq(Hz), SPL(dB), Phase(degrees)\n" +
                         sweepLines("{f} {db} {deg}\n* checked\n"));
        add("marks", "!CSV A.01\nBEGIN CH1\nFreq(Hz),S21(REAL),S21(IMAG)\n" + parts + "END\n");
        add("semicolons", "; a note\n; f re im\n" + sweepLines("{f} {re} {im}\n"));
        add("a header cut at spaces",
            "\"File\"\n0,2\n8\n\"  Freq (Hz)   Ampl   Z'(a)   Z''(b)\"\n" + sweepLines("{f},0,{re},{im}\n"));
        add("a remark below the header", "Points: 8\nFreq(Hz)\tTime(Sec)\tZ'(a)\tZ''(b)\nEnd Comments\n" +
                                             sweepLines("{f}\t{n}\t{re}\t{im}\n"));
        add("two tables", "A\tx\nB\tx\nC\tx\nD\tx\nREST\tTABLE\n\tPt\tT\tV\n" + rigLines("\t{n}\t{t}\t1\n") +
                              "SWEEP\tTABLE\n\tPt\tFreq\tZreal\tZimag\n\t#\tkHz\tohm\tohm\n" +
                              sweepLines("\t{n}\t{khz}\t{re}\t{im}\n") + "ABORTED\tTOGGLE\tT\tyes\n");
        add("a table for each part", "Frequency,Magnitude (dB)\n" + sweepLines("{f},{db}\n") +
                                         "Frequency,Phase (deg)\n" + sweepLines("{f},{deg}\n"));
        add("a table for each trace",
            "Trace 1\nf,re,im\n" + parts + "Trace 2\nf,re,im\n" + sweepLines("{f},{re2},{im2}\n"),
            "8 lines: 1 2");
        add("a sweep in two parts", "Page 1\nf,re,im\n" + sweepLines("{f},{re},{im}\n", {1, 2, 3, 4}) +
                                        "Page 2\nf,re,im\n" + sweepLines("{f},{re},{im}\n", {5, 6, 7, 8}));
        add("many settings", rigLines("Setting,{n}\n") + "Frequency,Real,Imag\n" + parts);
        add("two sweeps", "f,re,im\n" + parts + parts, "16 lines: 1");
        add("down and up", "f,re,im\n" + sweepLines("{f},{re},{im}\n", {4, 3, 2, 1, 2, 5}), "6 lines: 1");
        add("no frequency", "f,re,im\n0,0,0\n0,0,0\n" + parts + ",1,1\nNaN,1,1\n");
        add("a bad cell", "f,re,im\n" + parts + "900,1,x1\n" + parts, "line 10, column 3");
        add("a stray line", "f,re,im\n" + parts + "over,load,here\n" + parts, "line 10");
        add("counted lines, and settings below", sweepLines("{n} {f} {re} {im}\n") + "more\n2\n",
            "--response \"#3,#4\" --axis \"#2\"");
        add("no header", parts, "--response \"#2,#3\" --axis \"#1\"");

        const char* one = "{re} {im}\n";
        const std::string first = uffSweep("left", 1, "Hz", 100, "m/s^2", one);
        add("UFF in kHz", uffSweep("NONE", 1, "kHz", 0.1, "g", one));
        add("UFF in orders", uffSweep("NONE", 1, "order", 100, "g", one), "--axis-unit");
        add("UFF with entities and comments",
            "a rig\n" + first + "the other side\n" +
                uffSweep("right", 1, "Hz", 100, "m/s^2", "{re2} {im2}\n"),
            "8 lines: 1 2");
        add("UFF in g and SI", first + uffSweep("left", 2, "Hz", 100, "g", one), "8 lines: 1 9.807");
        add("UFF that lost an opening", first + first.substr(7), "truncated");

        add("Touchstone", "! one port\n# kHz S DB R 50\n" + sweepLines("{khz} {db} {deg} ! a point\n"));
        add("two ports and their noise",
            "# Hz Z RI R 3\n" + sweepLines("{f} {re} {im} {re2} {im2} {re} {im} {re}e1 {im}e1\n") +
                "100 1 2 3 4\n",
            "8 lines: 3 3 6 30");
        add("three ports",
            "# Hz S MA\n" + sweepLines("{f} {mag} {deg} {mag2} {deg} {mag} {deg}\n{mag}e1 {deg} {mag} {deg} "
                                       "{mag} {deg}\n{mag} {deg} {mag} {deg} {mag} {deg}\n"),
            "8 lines: 1 2 1 10 1 1 1 1 1");
        const std::string second = "[Version] 2.0\n# Hz Z RI R 3\n[Number of Ports] 2\n[Two-Port Data Order] "
                                   "12_21\n[Number of Frequencies] 8\n[Reference] 3\n4\n";
        add("version 2",
            second + "[Network Data]\n" + sweepLines("{f} {re} {im} {re2} {im2}\n{re} {im} {re}e1 {im}e1\n") +
                "[End]\n",
            "8 lines: 1 2 1 10");
        add("a triangle",
            second + "[Matrix Format] Lower\n[Network Data]\n" +
                sweepLines("{f} {re} {im} {re2} {im2} {re}e1 {im}e1\n"),
            "8 lines: 1 2 2 10");
        add("a point too few", second + "[Network Data]\n1 1 0 1 0 1 0 1 0\n", "truncated");
        add("a number too few", "# Hz S RI\n1 1 0\n2 1 0\n3 1\n4 1 0\n", "line 4 does not fit");

        const MatValue hertz = matNumbers({100, 200, 300, 400, 500, 600, 700, 800});
        add("a cross spectrum beside it",
            matFile({{"f", hertz}, {"Gxy", matSweep({5})}, {"H", matSweep({1})}}));
        add("two responses", matFile({{"f", hertz}, {"H1", matSweep({1})}, {"H2", matSweep({2})}}),
            "--response H1,H2");
        add("two spectra", matFile({{"f", hertz}, {"X", matSweep({1})}, {"Y", matSweep({2})}}),
            "--a X --b Y");
        add("two arrays of pages", matFile({{"f", hertz}, {"H", matSweep({1, 2})}, {"V", matSweep({2, 3})}}),
            "which array is A");
        add("one side", matFile({{"f", hertz}, {"A_meas", matSweep({1, 2})}}), "Save both A and B");
        add("frequency and value", matFile({{"data", matSweep({1, 2}, true)}}), "8 lines: 1 2");
        add("an axis of another name", matFile({{"grid", hertz}, {"data", matSweep({1})}}),
            "--response data --axis grid");
        const auto testlab = [](const MatValue& values, const char* type) {
            return matStruct({{"x_values", matStruct({{"start_value", matNumbers({100})},
                                                      {"increment", matNumbers({100})},
                                                      {"number_of_values", matNumbers({analyserLines})},
                                                      {"quantity", matStruct({{"label", matText("Hz")}})}})},
                              {"y_values", matStruct({{"values", values}})},
                              {"function_record", matStruct({{"type", matText(type)}})}});
        };
        add("Testlab",
            matFile({{"Spectrum", testlab(matSweep({7}), "Spectrum")},
                     {"FRF", testlab(matSweep({1, 2, -3}), "FRF")}}),
            "8 lines: 1 2 -3");
    }

    void readsLayouts() { checkRow(); }

    void optionsRescueWhatNamesDoNotTell()
    {
        const std::string bare = sweepLines("{khz},{re},{nim},{db},{deg}\n");
        const auto read = [&](const char* names, const char* parts) {
            return sweepAsRead(bare,
                               {{"axis", "#1"}, {"axis-unit", "kHz"}, {"response", names}, {"parts", parts}});
        };
        QCOMPARE(read("#2,#3", "real-minus-imag"), "8 lines: 1");
        QCOMPARE(read("#4,#5", "db-deg"), "8 lines: 1");
        VERIFY_CONTAINS(read("#2", "real-imag"), "#2 is real");
        VERIFY_CONTAINS(sweepAsRead(bare, {{"response", "#2,#3"}}), "--axis \"#1\"");
        const std::string named =
            "f,Gain (dB),Phase (deg),\"Y, real\",\"Y, imag\"\n" + sweepLines("{f},{db},{deg},{re2},{im2}\n");
        QCOMPARE(sweepAsRead(named, {{"response", "Phase,Gain"}}), "8 lines: 1");
        QCOMPARE(sweepAsRead(named, {{"response", "Y"}, {"gain-b", "3"}}), "8 lines: 6");
        QCOMPARE(sweepAsRead(named, {{"response", "Y, real,Y, imag,Gain (dB),#3"}}), "8 lines: 2 1");
        const std::string twice = uffSweep("NONE", 1, "Hz", 100, "g", "{re} {im}\n") +
                                  uffSweep("NONE", 1, "Hz", 100, "g", "{re2} {im2}\n");
        QCOMPARE(sweepAsRead(twice, {{"response", "#2"}}), "8 lines: 2");
        QCOMPARE(sweepAsRead(matFile({{"M", matSweep({1, 2, 3}, true)}}), {{"response", "M[3]"}}),
                 "8 lines: 2");
    }

    void saysWhatItLeftOut()
    {
        const OpenedRecording file("f,Drive level,Gain,Phase (deg)\n" + sweepLines("{f},1,{mag},{deg}\n") +
                                   ",1,1,1\n");
        const std::string notes = fmt::format("{}", fmt::join(importResponse(file.source).notes, " "));
        VERIFY_CONTAINS(QString::fromStdString(notes), "Read Gain with Phase (deg)");
        VERIFY_CONTAINS(QString::fromStdString(notes), "Not read: Drive level.");
        VERIFY_CONTAINS(QString::fromStdString(notes), "1 line of the data, from number 9");
    }

    void keepsTheColumnsOfARecordingInPlace()
    {
        QCOMPARE(
            rigAsRead("flag,t,u,y\n" + rigLines("ok,{t},{u},{y}\n", 0, 60) + rigLines("!,{t},{u},{y}\n", 60),
                      "u", "y"),
            "500 Hz: u [], y []");
        const std::string settings = rigLines("Range of card {n} : 10 V\n");
        QCOMPARE(rigAsRead(settings + "time\tdrive level\tu\ty\n" + rigLines("{t}\t7\t{u}\t{y}\n"), "u", "y"),
                 "500 Hz: u [], y []");
        QCOMPARE(rigAsRead("time  drive level  u  y\n" + rigLines("{t} 7 {u} {y}\n"), "u", "y"),
                 "500 Hz: u [], y []");
        VERIFY_CONTAINS(rigAsRead("time strain gauge u y\n" + rigLines("{t} 7 {u} {y}\n"), "u", "y"),
                        "there is no array named");
    }

    void readsMatlabsObjects()
    {
        for (const char* name : {"objects_v6.mat", "objects_v73.mat"}) {
            const Source source = openSource({sampleFile(name)});
            QCOMPARE(rigAsRead(source, "drive", "Tip"), "500 Hz: drive.Data [N], Tip []");
            QCOMPARE(rigAsRead(source, "log.heat", "warmth"), "500 Hz: heat [W], warmth [K]");
            QCOMPARE(rigAsRead(source, "valve", "trial.OutputData"), "500 Hz: valve [], trial.OutputData []");
            const Response plant = *importResponse(source, {{.response = "plant"}}).finished;
            QCOMPARE(plant.hertz[3], 40.0);
            QCOMPARE(plant.outputs, (std::vector<Channel>{{"tip"}, {"base"}}));
            QCOMPARE(plant.x[plant.entry(2, 1, 0)], Complex(2, 2));
            // Its third input is delayed by a quarter of a turn at 10 Hz.
            QVERIFY(std::abs(plant.x[plant.entry(0, 2, 1)] - Complex(0, -6)) < 1e-12);
            const Response sweep = *importResponse(source, {{.response = "sweep"}}).finished;
            QCOMPARE(sweep.hertz[1], 20'000.0);
            QCOMPARE(sweep.x[1].real(), 10.0);
        }
    }

    void aDamagedStoreSpoilsOnlyTheObjects()
    {
        const std::string sound = bytesOfFile(sampleFile("objects_v6.mat"));
        std::string bytes = sound + matNumbers({1, 2})("plain");
        bytes[bytes.find("Frequency") - 30] = '\x7f';
        const OpenedRecording file(bytes);
        QCOMPARE(file.samples("plain"), (std::vector{1.0, 2.0}));
        VERIFY_CONTAINS(recordingRefusal([&] { std::ignore = findArray(file.source, "plant"); }),
                        "directory of its objects");
    }
};

PAGEFIT_SUITE(AnalysersTest);

} // namespace pagefit

#include "analysers_test.moc"
