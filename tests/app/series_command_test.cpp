#include "tests/app/program.h"
#include "tests/support/suite.h"

#include <QJsonArray>

#include <complex>

namespace pagefit {

class SeriesCommandTest : public QObject {
    Q_OBJECT

    ScratchFolder m_folder;
    const QString m_channels = " --inputs current --outputs position --reference excitation";

    [[nodiscard]] ProgramRun cli(const QString& line) const { return runCli(m_folder, line); }

    /// Two modes at 120 Hz and at `second`, as a table.
    void writeBeam(const std::string& name, double second) const
    {
        std::ostringstream table;
        table << "Frequency (Hz),Real,Imag\n";
        for (int hertz = 20; hertz < 500; ++hertz) {
            std::complex<double> value = std::polar(0.01, second * hertz * hertz);
            for (const double mode : {120.0, second})
                value += 1.0 / std::complex(1 - hertz * hertz / (mode * mode), 0.04 * hertz / mode);
            table << hertz << ',' << value.real() << ',' << value.imag() << '\n';
        }
        m_folder.write(name, table.str());
    }

private slots:
    void initTestCase() { PAGEFIT_VERIFY_STATUS(cli("generate rotor --out speeds"), 0); }

    void aFolderOfSpeedsGivesItsCriticalSpeed()
    {
        const ProgramRun run = cli(
            "series speeds --model-band 150:650 --peak-limit 3 --out campbell.csv --out campbell.mat --json" +
            m_channels);
        PAGEFIT_VERIFY_STATUS(run, 0);
        QCOMPARE(run["by"], "speed");
        QVERIFY(run["members"][0]["recognised"].toString().startsWith("Multisine"));
        QCOMPARE(run["members"][4]["value"], 15500);
        QCOMPARE(run["members"][2]["loop"][3]["within_limit"], true);
        QStringList whirls;
        for (const QJsonValue track : run["tracks"].toArray())
            if (track["frequency"][0].toDouble() > 150 && track["frequency"][4].isDouble())
                whirls.append(track["whirl"].toString());
        whirls.sort();
        QCOMPARE(whirls.join(' '), "backward backward forward forward");
        // Without the magnets, 205 Hz with a gyroscopic share of 0.18 would meet the speed at 205 /
        // sqrt(0.82).
        QCOMPARE(run["critical_speeds"].toArray().size(), 1);
        QCOMPARE_LT(std::abs(run["critical_speeds"][0]["speed"].toDouble() / 13583 - 1), 0.02);
        QVERIFY(m_folder.read("campbell.csv").find("\"forward\"") != std::string::npos);
    }

    void everyFormatKeepsTheSpeedAndTheLoop()
    {
        const QString formats = " --out kept.npz --out kept.mat --out kept.h5 --out kept.csv --out kept.uff";
        const ProgramRun first =
            cli("solve speeds/rotor_12000rpm.npz --gain-a 2,2,3,3 --json" + m_channels + formats);
        const ProgramRun plain = cli("solve speeds/rotor_12000rpm.npz --json" + m_channels);
        PAGEFIT_VERIFY_STATUS(first, 0);
        QCOMPARE(first["loop"][2]["phase_margin"]["value"].toDouble(),
                 plain["loop"][2]["phase_margin"]["value"].toDouble());
        for (const QString format : {"npz", "mat", "h5", "csv", "uff"}) {
            const ProgramRun again = cli("solve --json kept." + format);
            QCOMPARE(again["speed"], 12000);
            QCOMPARE(again["loop"], first["loop"]);
            QCOMPARE(again["singular_peak"], first["singular_peak"]);
        }
    }

    void referencesInTheWrongOrderPassNoLimit()
    {
        const ProgramRun run =
            cli("solve speeds/rotor_0rpm.npz --inputs current --outputs position --peak-limit 30 --reference "
                "excitation[2],excitation[1],excitation[3],excitation[4] --json");
        QCOMPARE(run["warnings"][0]["code"], "misplaced-reference");
        QCOMPARE(run["warnings"][0]["remedy"][1], "excitation[1],excitation[2],excitation[3],excitation[4]");
        QVERIFY(run["loop"][0]["phase_margin"].isNull() && run["loop"][3]["within_limit"].isNull());
    }

    void aSavedSeriesMovesGrowsAndSurvivesALostMember()
    {
        std::filesystem::create_directory(m_folder / "here");
        writeBeam("here/b_2026-01-10.csv", 300);
        writeBeam("here/a_2026-02-10.csv", 300.001);
        const ProgramRun first = cli("series here --by date --out here/beam.pagefit --json");
        PAGEFIT_VERIFY_STATUS(first, 0);
        QCOMPARE(first["members"][0]["date"], "2026-01-10");
        QCOMPARE(first["members"][1]["value"].toDouble() - first["members"][0]["value"].toDouble(), 31.0);
        std::filesystem::rename(m_folder / "here", m_folder / "there");
        QCOMPARE(cli("series there/beam.pagefit --json")["tracks"], first["tracks"]);
        PAGEFIT_VERIFY_STATUS(cli("solve there/beam.pagefit"), 2);

        writeBeam("c_2026-03-10.csv", 295.5);
        const ProgramRun grown = cli("series there/beam.pagefit c_2026-03-10.csv --out there/beam.pagefit");
        PAGEFIT_VERIFY_STATUS(grown, 0);
        QVERIFY2(grown.output.contains("Mode 2 fell by 1.5%") && !grown.output.contains("Mode 1"),
                 qPrintable(grown.output));

        std::filesystem::remove(m_folder / "there/b_2026-01-10.csv");
        const ProgramRun lost = cli("series there/beam.pagefit --json");
        PAGEFIT_VERIFY_STATUS(lost, 3);
        QVERIFY(lost["members"][2]["error"].toString().contains("b_2026-01-10.csv"));
        QVERIFY(lost["tracks"][1]["changed"].toBool() && lost["tracks"][1]["frequency"][2].isNull());
    }

    void writesOverNoMeasurement()
    {
        writeBeam("month1.csv", 300);
        writeBeam("month2.csv", 301);
        const std::string second = m_folder.read("month2.csv");
        PAGEFIT_VERIFY_STATUS(cli("series month1.csv --out month2.csv"), 2);
        PAGEFIT_VERIFY_STATUS(cli("series month1.csv month2.csv --out month2.csv --overwrite"), 2);
        QVERIFY(m_folder.read("month2.csv") == second);
        for (int time = 0; time < 2; ++time)
            PAGEFIT_VERIFY_STATUS(
                cli("series month1.csv month2.csv --by month --out months.csv --out months.npz"), 0);
    }
};

PAGEFIT_SUITE(SeriesCommandTest);

} // namespace pagefit

#include "series_command_test.moc"
