#include "tests/app/program.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

namespace pagefit {

class CommandLineTest : public QObject {
    Q_OBJECT

    ScratchFolder m_folder;

    [[nodiscard]] ProgramRun cli(const QString& line) const { return runCli(m_folder, line); }

private slots:
    void initTestCase()
    {
        PAGEFIT_VERIFY_STATUS(
            cli("generate bearing --shape 60x2x2x201 --out in.npz --out in.mat --out in.h5"), 0);
    }

    void everyCommandHasHelpWithAnExample()
    {
        const QString overview = cli("--help").output;
        int commands = 0;
        for (const auto& match :
             QRegularExpression("^  (\\w+)  ", QRegularExpression::MultilineOption).globalMatch(overview)) {
            const ProgramRun help = cli(match.captured(1) + " --help");
            PAGEFIT_VERIFY_STATUS(help, 0);
            QVERIFY(help.output.contains("Example:\n  pagefit-cli " + match.captured(1)) &&
                    help.output.contains("--json"));
            ++commands;
        }
        QVERIFY(commands >= 5);
    }

    void solvesAPageKnownByHand()
    {
        m_folder.write("hand.csv", "page,row,A1,A2,B1\n1,1,1,1i,1\n1,2,1i,2,2\n1,3,1,1,3i\n");
        PAGEFIT_VERIFY_STATUS(cli("solve hand.csv --gain-b 4 --out hand_fit.csv"), 0);
        const QStringList cells =
            QString::fromStdString(m_folder.read("hand_fit.csv")).split('\n')[1].split(',');
        const std::array expected{0.0, 2.0, 3.0, 1.0};
        for (int index = 0; index < 4; ++index)
            QVERIFY(std::abs(cells[9 + index].toDouble() - expected.at(index)) < 1e-14);
    }

    void summarisesForScriptsAndPeople()
    {
        const QString line = "solve in.mat --outliers mark --exclude-rows 2,5-6 --solver cpu";
        const ProgramRun run = cli(line + " --json");
        PAGEFIT_VERIFY_STATUS(run, 0);
        QCOMPARE(run["pages"], 201);
        QCOMPARE(run["rows"], 60);
        QCOMPARE(run["solver"], "cpu");
        QCOMPARE(run["counts"]["ok"], 201);
        QCOMPARE(run["suspect_rows"], QJsonArray{17});
        QCOMPARE(run["excluded_rows"], (QJsonArray{2, 5, 6}));
        QVERIFY(std::abs(run["relres"]["median"].toDouble() - 0.075) < 0.005);
        QVERIFY(run["seconds"]["solve"].toDouble() > 0);
        const QString text = cli(line).output;
        for (const char* part :
             {"201 of 201 pages passed", "Experiment 17", "experiments 2, 5-6", "displacement x (µm)"})
            QVERIFY2(text.contains(part), qPrintable(text));
    }

    void formatsAndThreadsChangeNoBit()
    {
        PAGEFIT_VERIFY_STATUS(cli("solve in.npz --out first.csv"), 0);
        for (const QString words : {"in.mat --threads 1", "in.h5"}) {
            PAGEFIT_VERIFY_STATUS(cli("solve " + words + " --out again.csv"), 0);
            QVERIFY(m_folder.read("again.csv") == m_folder.read("first.csv"));
        }
    }

    void aMemoryLimitStreamsToTheSameBitsAndCountsTheSearch()
    {
        PAGEFIT_VERIFY_STATUS(cli("generate bearing --shape 60x2x2x3001 --out large.npz"), 0);
        const QString line = "solve large.npz --outliers mark --json --out ";
        PAGEFIT_VERIFY_STATUS(cli(line + "whole.csv"), 0);
        const ProgramRun streamed = cli(line + "streamed.csv --memory-limit 30M");
        PAGEFIT_VERIFY_STATUS(streamed, 0);
        QVERIFY2(streamed.output.contains("at a time"), qPrintable(streamed.output));
        QVERIFY(m_folder.read("streamed.csv") == m_folder.read("whole.csv"));

        PAGEFIT_VERIFY_STATUS(cli("solve large.npz --memory-limit 26M"), 0);
        PAGEFIT_VERIFY_STATUS(cli("solve large.npz --memory-limit 26M --outliers mark"), 2);
    }

    void aSignalLeavesEarlierFilesAndNoOthers()
    {
        const ScratchFolder folder;
        PAGEFIT_VERIFY_STATUS(runCli(folder, "generate random --shape 4x2x8x100000 --out long.npz"), 0);
        folder.write("out.csv", "kept");
        const std::set<std::string> before = folder.names();
        const auto isWriting = [&] {
            std::error_code gone;
            return std::ranges::any_of(folder.names(), [&](const std::string& name) {
                return !before.contains(name) && std::filesystem::file_size(folder / name, gone) > 0 && !gone;
            });
        };
        for (const int way : waysToInterrupt()) {
            QProcess process;
            process.setWorkingDirectory(folder.text());
            allowInterruption(process, way);
            process.start(builtProgram("pagefit-cli"),
                          {"solve", "long.npz", "--threads", "1", "--out", "out.csv"});
            while (!isWriting())
                QVERIFY(!process.waitForFinished(1));
            interrupt(process, way);
            QVERIFY(process.waitForFinished());
            QCOMPARE(process.exitStatus(), QProcess::CrashExit);
            QCOMPARE(folder.names(), before);
            QCOMPARE(folder.read("out.csv"), "kept");
        }
    }

    void takesNamesInAnyScriptAndWildcards()
    {
        const ScratchFolder folder;
        for (const QString kind : {"npz", "mat", "h5"}) {
            PAGEFIT_VERIFY_STATUS(
                runCli(folder, "generate bearing --shape 60x2x2x21 --out \"測定 ж." + kind + "\""), 0);
            const ProgramRun run = runCli(folder, "solve 測*." + kind + " --out نتيجة." + kind);
            PAGEFIT_VERIFY_STATUS(run, 0);
            QVERIFY2(run.output.contains("نتيجة." + kind), qPrintable(run.output));
            QVERIFY(folder.names().contains("نتيجة." + kind.toStdString()));
        }
    }

    void namesAnAxisFromItsLeastToItsGreatestValue()
    {
        m_folder.write("mixed.csv", "f,A1,B1\n3,1,1\n3,2,2\n7,1,1\n7,2,2\n2,1,1\n2,2,2\n");
        const ProgramRun run = cli("solve mixed.csv");
        QVERIFY2(run.output.contains(", 2 to 7"), qPrintable(run.output + run.messages));
    }

    void savedAnalysisRepeatsTheRunAndTakesOptionsOnTop()
    {
        std::filesystem::copy_file(m_folder / "in.npz", m_folder / "own.npz");
        PAGEFIT_VERIFY_STATUS(
            cli("solve own.npz --exclude-rows 17 --gain-a -2,0.5 --pages 11-60 --band 100:300 "
                "--out run.pagefit --out first.csv"),
            0);
        PAGEFIT_VERIFY_STATUS(cli("solve run.pagefit --out again.csv"), 0);
        QVERIFY(m_folder.read("again.csv") == m_folder.read("first.csv"));
        const ProgramRun changed = cli("solve run.pagefit --pages all --json");
        QCOMPARE(changed["pages"], 201);
        QCOMPARE(changed["excluded_rows"], QJsonArray{17});
        PAGEFIT_VERIFY_STATUS(cli("solve run.pagefit --out own.npz"), 2);
        PAGEFIT_VERIFY_STATUS(cli("solve run.pagefit --out run.pagefit"), 2);

        PAGEFIT_VERIFY_STATUS(cli("generate bearing --shape 60x2x2x201 --seed 2 --out own.npz"), 0);
        QCOMPARE(cli("solve run.pagefit --json")["warnings"].toArray().last()["code"], "input-changed");
    }

    void refuses_data()
    {
        QTest::addColumn<QString>("words");
        QTest::addColumn<QString>("message");
        const auto add = [](const char* words, const char* message) {
            QTest::newRow(words) << words << message;
        };
        add("solve", "No file");
        add("slove in.npz", "'slove' is not a command");
        add("in.npz", "put 'solve' before");
        add("solve in.npz --exclude_rows=2", "'--exclude_rows' is not an option");
        add("solve missing.mat", "missing.mat");
        add("solve in.npz --unheard-of", "--unheard-of");
        add("solve in.npz --solver quick", "eigen");
        add("solve in.npz --outliers drop", "mark|reject");
        add("solve in.npz --exclude-rows 0", "counted from 1");
        add("solve in.npz --exclude-rows 7-5", "--exclude-rows");
        add("solve in.npz --exclude-rows 61", "61");
        add("solve in.npz --band 1:9 --band 2:9", "--band is given more than once");
        add("solve in.npz --pages 1-202", "201");
        add("solve in.npz --band 9:1", "low end first");
        add("solve in.npz --gain-a 1,nan", "--gain-a");
        add("solve in.npz --threads 0", "--threads");
        add("solve in.npz --memory-limit much", "512M");
        add("solve in.npz --a A --rate 5", "one kind");
        add("solve in.npz --out results.xlsx", "extension");
        add("solve in.npz --out in.npz", "never overwrites");
        add("solve in.npz --out kept.csv", "twice");
        // The path is judged before the input is even opened.
        add("solve missing.mat --out nowhere/results.csv", "folder does not exist");
    }

    void refuses()
    {
        QFETCH(QString, words);
        QFETCH(QString, message);
        m_folder.write("kept.csv", "kept");
        const std::set<std::string> before = m_folder.names();
        const ProgramRun run = cli(words + " --out kept.csv --json");
        PAGEFIT_VERIFY_STATUS(run, 2);
        QVERIFY2(run.messages.contains(message) && run["error"].toString().contains(message),
                 qPrintable(run.messages));
        QCOMPARE(m_folder.read("kept.csv"), "kept");
        QCOMPARE(m_folder.names(), before);
    }

    void saysWhichValueIsMissing()
    {
        QVERIFY(
            cli("solve in.npz --outliers").messages.contains("--outliers needs a value: off|mark|reject."));
    }

    void writesAndExitsWith3WhenAPageFailsItsCheck()
    {
        m_folder.write("steep.csv",
                       "page,row,A1,A2,B1\n1,1,1,1,2\n1,2,1,1.000001,2.000001\n1,3,1,1.000003,2.000003\n");
        const ProgramRun run = cli("solve steep.csv --solver eigen-normal --out steep_fit.csv --json");
        PAGEFIT_VERIFY_STATUS(run, 3);
        QCOMPARE(run["counts"]["failed"], 1);
        QVERIFY(m_folder.read("steep_fit.csv").find("\n1,1,3,") != std::string::npos);
    }

    void aFailedWriteKeepsEarlierFiles()
    {
        PAGEFIT_SKIP_ON_WINDOWS("It takes a POSIX shell to limit the size of files.");
        for (const std::string name : {"full.csv", "full.npz", "full.mat", "full.h5"}) {
            m_folder.write(name, "kept");
            const std::set<std::string> before = m_folder.names();
            const ProgramRun run = runProgram(m_folder, "/bin/sh",
                                              {"-c", R"(ulimit -f 16; exec "$0" solve in.npz --out "$1")",
                                               builtProgram("pagefit-cli"), name.c_str()});
            PAGEFIT_VERIFY_STATUS(run, 1);
            QVERIFY2(run.messages.contains(name.c_str()) && run.messages.contains("too large"),
                     qPrintable(run.messages));
            QCOMPARE(m_folder.read(name), "kept");
            QCOMPARE(m_folder.names(), before);
        }
    }

    void infoListsArrays()
    {
        QJsonObject byName;
        for (const QJsonValue array : cli("info in.mat --stats --json")["arrays"].toArray())
            byName[array["name"].toString()] = array;
        QCOMPARE(byName.value("A")["shape"], (QJsonArray{60, 2, 201}));
        QCOMPARE(byName.value("A")["complex"], true);
        QCOMPARE(byName.value("frequency")["step"].toDouble(), 6.0);
        QCOMPARE(byName.value("frequency")["mean_abs"].toDouble(), 605.0);
    }

    void generateRefusesWhatItCannotMake()
    {
        for (const QString words :
             {"bearing", "turbine --out x.npz", "bearing --out x.csv", "bearing --shape 5x2x2x9 --out x.npz",
              "random --shape 5x2x2 --out x.npz", "random --shape 60x2x2x99999999999999 --out x.npz"})
            PAGEFIT_VERIFY_STATUS(cli("generate " + words), 2);
    }

    void aSolverRunsExactlyIfItIsListedAsAvailable()
    {
        int seen = 0;
        for (const QJsonValue solver : cli("solvers --json")["solvers"].toArray()) {
            const QString name = solver["name"].toString();
            if (name != "cpu" && name != "gpu")
                continue;
            QCOMPARE(solver["reason"].toString().isEmpty(), solver["available"].toBool());
            PAGEFIT_VERIFY_STATUS(cli("solve in.npz --solver " + name), solver["available"].toBool() ? 0 : 2);
            ++seen;
        }
        QCOMPARE(seen, 2);
    }

    void benchTimesWhatIsAsked()
    {
        const QJsonValue cases =
            cli("bench --shape 8x2x1x100 --shape 9x1x1x50 --only cpu,eigen --json")["cases"];
        QCOMPARE(cases[1]["shape"], "9x1x1x50");
        QCOMPARE(cases[0]["ms"].toObject().keys(), (QStringList{"cpu", "eigen"}));
    }
};

PAGEFIT_SUITE(CommandLineTest);

} // namespace pagefit

#include "command_line_test.moc"
