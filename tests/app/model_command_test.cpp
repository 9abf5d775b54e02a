#include "compute/response/response.h"
#include "io/formats/open_source.h"
#include "io/import/import_response.h"
#include "io/import/response/parts.h"
#include "tests/app/program.h"
#include "tests/support/suite.h"

#include <fmt/core.h>

#include <numbers>

namespace pagefit {
namespace {

Response responseInFile(const std::filesystem::path& path)
{
    return *importResponse(openSource({path})).finished;
}

/// One mode at 30 Hz, with a line of text from each frequency and value.
std::string responseTable(const std::string& header, const auto& lineOf)
{
    std::string text = header + '\n';
    for (int line = 1; line <= 60; ++line) {
        const double hertz = line;
        text += lineOf(hertz, 900.0 / Complex(900 - hertz * hertz, 3 * hertz)) + '\n';
    }
    return text;
}

std::string uffFunctionText(int node, int direction, int type, double value)
{
    std::string text = "    -1\n    58\nNONE\nNONE\nNONE\nNONE\nNONE\n";
    text += fmt::format("{:5}{:10}{:5}{:10} {:10}{:10}{:4} {:10}{:10}{:4}\n", type, 0, 0, 0, "NONE", node,
                        direction, "NONE", 7, 3);
    text += fmt::format("{:10}{:10}{:10}{:13.5E}{:13.5E}{:13.5E}\n", 5, 2, 1, 10.0, 0.5, 0.0);
    for (const auto& [kind, unit] : {std::pair{18, "Hz"}, {12, "m/s^2"}, {13, "N"}, {0, "NONE"}})
        text += fmt::format("{:10}{:5}{:5}{:5} {:20} {:20}\n", kind, 0, 0, 0, "NONE", unit);
    return text + fmt::format("{0:13.5E}{1:13.5E}{0:13.5E}{1:13.5E}\n    -1\n", value, 0.0);
}

const QString loopChannels =
    "--inputs current_x,current_y --outputs displacement_x,displacement_y --reference "
    "excitation_x,excitation_y --segment 2048";

} // namespace

class ModelCommandTest : public QObject {
    Q_OBJECT

    ScratchFolder m_folder;
    ProgramRun m_solved;

private slots:
    void initTestCase()
    {
        PAGEFIT_VERIFY_STATUS(runCli(m_folder, "generate recording --shape 40x2x2x1025 --out march.npz"), 0);
        m_solved = runCli(
            m_folder, "solve march.npz " + loopChannels +
                          " --band 4:1000 --json --out r.npz --out r.mat --out r.h5 --out r.csv --out r.uff");
        PAGEFIT_VERIFY_STATUS(m_solved, 0);
    }

    void theSummaryHasTheLoopsMargins()
    {
        QCOMPARE(m_solved["loop"].toArray().size(), 2);
        QVERIFY(std::abs(m_solved["loop"][1]["phase_margin"]["value"].toDouble() - 50) < 3);
        QVERIFY(std::abs(m_solved["loop"][1]["sensitivity_peak"]["value"].toDouble() - 1.2) < 0.05);
    }

    void everyResultOpensAgain_data()
    {
        QTest::addColumn<QString>("format");
        for (const char* format : {"mat", "h5", "csv", "uff"})
            QTest::newRow(format) << format;
    }
    void everyResultOpensAgain()
    {
        QFETCH(QString, format);
        const Response first = responseInFile(m_folder / "r.npz");
        QCOMPARE(first.usableLines().size(), 499U);
        QCOMPARE(first.shaping.taperedSpacing, 2.0);
        const Response again = responseInFile(m_folder / ("r." + format.toStdString()));
        QVERIFY(again.hertz == first.hertz && again.x.size() == first.x.size());
        for (std::size_t index = 0; index < first.x.size(); ++index)
            QVERIFY(std::abs(again.x[index] - first.x[index]) <= 1e-12 * std::abs(first.x[index]));
        QVERIFY(again.usable == first.usable && again.shaping == first.shaping);
        // The line at 0 Hz has no band.
        QVERIFY(std::ranges::equal(again.radius.subspan(4), first.radius.subspan(4)));
        QVERIFY(std::ranges::equal(again.sensitivity->standardError.subspan(4),
                                   first.sensitivity->standardError.subspan(4)));
        QVERIFY(again.inputs == (std::vector<Channel>{{"current_x", "A"}, {"current_y", "A"}}));
        QVERIFY(again.outputs[1] == (Channel{"displacement_y", "µm"}));
        QCOMPARE(runCli(m_folder, "solve --json r." + format)["loop"], m_solved["loop"]);
    }

    void aResultGivesTheModelOfItsMeasurement()
    {
        const ProgramRun direct =
            runCli(m_folder, "model march.npz " + loopChannels + " --band 4:1000 --json");
        PAGEFIT_VERIFY_STATUS(direct, 0);
        const ProgramRun later =
            runCli(m_folder, "model r.mat --json --out modes.csv --out model.mat --out model.npz");
        PAGEFIT_VERIFY_STATUS(later, 0);
        QVERIFY(later["order"].toInt() >= 6 && later["modes"] == direct["modes"]);
        const QStringList lines =
            QString::fromStdString(m_folder.read("modes.csv")).split('\n', Qt::SkipEmptyParts);
        QCOMPARE(lines.size(), later["modes"].toArray().size() + 1);
        QVERIFY(lines[0].contains("shape_displacement_y_im"));
        const auto states = static_cast<std::size_t>(later["states"].toInt());
        const auto inMat = findArray(openSource({m_folder / "model.mat"}), "ss_B");
        const auto inNpz = findArray(openSource({m_folder / "model.npz"}), "ss_B");
        QVERIFY(inMat->info.shape == (std::vector<std::size_t>{states, 2}) &&
                inNpz->info.shape == inMat->info.shape);
        const std::vector<double> byColumns = valuesOf<double>(*inMat);
        const std::vector<double> byRows = valuesOf<double>(*inNpz);
        for (std::size_t index = 0; index < byRows.size(); ++index)
            QCOMPARE(byRows[index], byColumns[index % 2 * states + index / 2]);
    }

    void theModelsSettingsAreSavedWithTheAnalysis()
    {
        const ProgramRun first =
            runCli(m_folder,
                   "model r.npz --poles 420:0.02,550 --model-band 300:700 --stable --json --out two.pagefit");
        PAGEFIT_VERIFY_STATUS(first, 0);
        QCOMPARE(first["order"].toInt(), 4);
        QCOMPARE(runCli(m_folder, "model two.pagefit --json")["modes"], first["modes"]);
        for (const char* words :
             {"--poles 420:3", "--max-order 0", "--exclude-rows 2", "--out model.txt", "--band 1:5"})
            PAGEFIT_VERIFY_STATUS(runCli(m_folder, QString("model r.npz ") + words), 2);
        PAGEFIT_VERIFY_STATUS(runCli(m_folder, "model march.npz"), 2); // X_true is not what was measured
    }

    void anAnalysisIsAppliedToAnotherDay()
    {
        PAGEFIT_VERIFY_STATUS(
            runCli(m_folder, "generate recording --shape 40x2x2x1025 --seed 2 --out old.npz"), 0);
        PAGEFIT_VERIFY_STATUS(
            runCli(m_folder, "solve old.npz " + loopChannels +
                                 " --band 4:1000 --exclude-rows 3 --out old.pagefit --out old.h5"),
            0);
        std::filesystem::remove(m_folder / "old.npz");
        const ProgramRun applied =
            runCli(m_folder, "solve march.npz --apply old.pagefit --json --out applied.csv");
        PAGEFIT_VERIFY_STATUS(applied, 0);
        QCOMPARE(m_folder.read("applied.csv"), m_folder.read("r.csv"));
        QVERIFY(applied.output.contains("Here all are used"));

        const ProgramRun same = runCli(m_folder, "diff old.h5 r.npz --json");
        PAGEFIT_VERIFY_STATUS(same, 0);
        QVERIFY(same["differences"].isArray() && same["differences"].toArray().empty());
        PAGEFIT_VERIFY_STATUS(
            runCli(m_folder, "solve march.npz --apply old.pagefit --gain-b 1,1.1 --out gain.npz"), 0);
        const QJsonArray differences =
            runCli(m_folder, "diff old.h5 gain.npz --json")["differences"].toArray();
        QVERIFY(!differences.empty());
        for (const auto& difference : differences)
            QCOMPARE(difference.toObject()["output"].toInt(), 2);
    }

    void tablesInEveryFormGiveOneResponse()
    {
        constexpr double degrees = 180 / std::numbers::pi;
        const auto parts = [](double hertz, Complex x) {
            return fmt::format("{},{},{}", hertz, x.real(), x.imag());
        };
        const auto polar = [](double hertz, Complex x) {
            return fmt::format("{},{},{}", hertz, std::abs(x), std::arg(x));
        };
        for (const std::string& text :
             {responseTable("f,re,im", parts),
              responseTable("Frequency [Hz],Real part,Imaginary part", parts),
              responseTable("freq,H_re,H_im", parts), responseTable("f,mag,phase", polar),
              responseTable("Frequency (rad/s);Phase (deg);Gain (dB)", [](double hertz, Complex x) {
                  return fmt::format("{};{};{}", hertz * 360 / degrees, std::arg(x) * degrees,
                                     20 * std::log10(std::abs(x)));
              })}) {
            m_folder.write("table.csv", text);
            const ProgramRun run = runCli(m_folder, "model table.csv --json");
            PAGEFIT_VERIFY_STATUS(run, 0);
            QCOMPARE(run["order"].toInt(), 2);
            QVERIFY(std::abs(run["modes"][0]["frequency"].toDouble() - 30) < 1e-6);
            QVERIFY(std::abs(run["modes"][0]["damping"].toDouble() - 0.05) < 1e-6);
        }
        m_folder.write("table.csv", responseTable("f,mag,phase", [](double hertz, Complex /*x*/) {
                           return fmt::format("{0},1,{0}", hertz);
                       }));
        QVERIFY(runCli(m_folder, "model table.csv").messages.contains("(deg) or (rad)"));
    }

    void uffPointsMakeTheMatrixAndTheirSignsCount()
    {
        constexpr int response = 4;
        constexpr int crossSpectrum = 3;
        const std::string two = uffFunctionText(12, -3, response, 2) +
                                uffFunctionText(12, 1, crossSpectrum, 9) + uffFunctionText(5, 1, response, 3);
        m_folder.write("points.uff", two);
        const Response read = responseInFile(m_folder / "points.uff");
        QVERIFY(read.outputs == (std::vector<Channel>{{"5+X", "m/s^2", 5, 1}, {"12+Z", "m/s^2", 12, 3}}));
        QVERIFY(read.inputs == (std::vector<Channel>{{"7+Z", "N", 7, 3}}));
        QVERIFY(std::ranges::equal(read.x, std::vector<Complex>{3, -2, 3, -2}) &&
                read.hertz == (std::vector{10.0, 10.5}));
        m_folder.write("points.uff", two + uffFunctionText(12, 3, response, 1));
        QVERIFY_THROWS_EXCEPTION(InputError, std::ignore = responseInFile(m_folder / "points.uff"));
    }
};

PAGEFIT_SUITE(ModelCommandTest);

} // namespace pagefit

#include "model_command_test.moc"
