#include "tests/app/program.h"
#include "tests/support/suite.h"

namespace pagefit {

/// The window's program, with no display.
class ReportTest : public QObject {
    Q_OBJECT

    ScratchFolder m_folder;

    [[nodiscard]] ProgramRun window(const QString& line) const
    {
        return runProgram(m_folder, builtProgram("pagefit"), QProcess::splitCommand(line));
    }

    /// The window's program is $0.
    [[nodiscard]] ProgramRun shell(const QString& script) const
    {
        return runProgram(m_folder, "/bin/sh", {"-c", script, builtProgram("pagefit")});
    }

private slots:
    void initTestCase()
    {
        PAGEFIT_VERIFY_STATUS(runCli(m_folder, "generate bearing --shape 60x2x2x201 --out in.npz"), 0);
    }

    void holdsPicturesAndTheResultsOfTheCommandLine()
    {
        const QString settings = "in.npz --exclude-rows 2 --outliers reject --pages 11-150 ";
        const ProgramRun run = window(settings + "--report new/report --out run.pagefit");
        PAGEFIT_VERIFY_STATUS(run, 0);
        QVERIFY2(run.output.contains("140 of 140 pages passed") && run.output.contains("report.pdf"),
                 qPrintable(run.output));
        for (const std::string name : {"residuals.png", "error_map.png", "window.png"})
            QVERIFY(m_folder.read("new/report/" + name).starts_with("\x89PNG"));
        QVERIFY(m_folder.read("new/report/report.pdf").starts_with("%PDF"));
        QVERIFY(m_folder.read("new/report/results.mat").starts_with("MATLAB"));
        QVERIFY(m_folder.read("new/report/summary.json").find("experiment 2") != std::string::npos);
        for (const QString& words : {settings, QString("run.pagefit ")}) {
            PAGEFIT_VERIFY_STATUS(runCli(m_folder, "solve " + words + "--out same.csv"), 0);
            QVERIFY(m_folder.read("new/report/results.csv") == m_folder.read("same.csv"));
        }
    }

    void neverOverwritesItsInput()
    {
        std::filesystem::create_directory(m_folder / "own");
        PAGEFIT_VERIFY_STATUS(runCli(m_folder, "generate bearing --shape 60x2x2x21 --out own/results.mat"),
                              0);
        const std::string input = m_folder.read("own/results.mat");
        PAGEFIT_VERIFY_STATUS(window("own/results.mat --report own"), 2);
        QVERIFY(m_folder.read("own/results.mat") == input);
        QCOMPARE(m_folder.names("own"), std::set<std::string>{"results.mat"});
    }

    void aReusedFolderLosesOnlyItsStalePictures()
    {
        PAGEFIT_VERIFY_STATUS(window("in.npz --report reused"), 0);
        m_folder.write("reused/mine.png", "kept");
        std::set<std::string> names = m_folder.names("reused");
        QCOMPARE(names.erase("outlier_map.png"), 1U);
        PAGEFIT_VERIFY_STATUS(window("in.npz --exclude-rows 4-60 --report reused"), 0);
        QCOMPARE(m_folder.names("reused"), names);
    }

    void tellsOfAChangedInputInAFolderWhoseNameIsNotUtf8()
    {
        PAGEFIT_SKIP_ON_WINDOWS("Every name on Windows is Unicode.");
        const ProgramRun run = shell(R"(d=$(printf 'pr\374f'); mkdir "$d"; cp in.npz "$d/in.npz"
            "$PAGEFIT_CLI" solve "$d/in.npz" --out outside.pagefit; test $? = 2 || exit 9
            "$PAGEFIT_CLI" solve "$d/in.npz" --out "$d/run.pagefit" || exit
            "$PAGEFIT_CLI" generate bearing --shape 60x2x2x21 --out "$d/in.npz"
            exec "$0" "$d/run.pagefit" --report "$d/report")");
        PAGEFIT_VERIFY_STATUS(run, 0);
        QVERIFY(m_folder.read("pr\374f/report/summary.json").find("input-changed") != std::string::npos);
        std::filesystem::remove_all(m_folder / "pr\374f");
    }

    void failsWithAFullOutputOrTooLittleMemory()
    {
        PAGEFIT_SKIP_ON_WINDOWS("It takes a POSIX shell to limit the memory.");
        PAGEFIT_VERIFY_STATUS(shell(R"(exec "$0" in.npz --out full.csv >/dev/full)"), 1);
        const ProgramRun tight = shell(R"(ulimit -v 400000; exec "$0" in.npz --report tight)");
        PAGEFIT_VERIFY_STATUS(tight, 1);
        QVERIFY2(tight.messages.contains("not enough memory"), qPrintable(tight.messages));
    }

    void refuses_data()
    {
        QTest::addColumn<QString>("words");
        QTest::addColumn<QString>("message");
        const auto add = [](const char* words, const char* message) {
            QTest::newRow(words) << words << message;
        };
        add("--report never", "No file");
        add("missing.mat --report never", "missing.mat");
        add("in.npz --b absent --report never", "absent");
        add("in.npz --exclude-rows 61 --report never", "61");
        add("in.npz --memory-limit 1M --report never", "may be used");
        add("in.npz --report in.npz/never", "in the way");
        if (!onWindows)
            add("in.npz", "no display");
    }

    void refuses()
    {
        QFETCH(QString, words);
        QFETCH(QString, message);
        const ProgramRun run = window(words);
        PAGEFIT_VERIFY_STATUS(run, 2);
        QVERIFY2(run.messages.contains(message), qPrintable(run.messages));
        QVERIFY(!m_folder.names().contains("never"));
    }
};

PAGEFIT_SUITE(ReportTest);

} // namespace pagefit

#include "report_test.moc"
