#include "tests/app/program.h"
#include "tests/support/suite.h"

namespace pagefit {

/// The commands audit, compare and selftest.
class AccuracyCommandsTest : public QObject {
    Q_OBJECT

    ScratchFolder m_folder;

    [[nodiscard]] ProgramRun cli(const QString& line) const { return runCli(m_folder, line); }
    [[nodiscard]] QStringList linesOf(const std::string& name) const
    {
        return QString::fromStdString(m_folder.read(name)).trimmed().split('\n');
    }

private slots:
    void initTestCase()
    {
        PAGEFIT_VERIFY_STATUS(cli("generate bearing --shape 60x2x2x41 --out in.npz --out in.mat"), 0);
        PAGEFIT_VERIFY_STATUS(
            cli("solve in.npz --solver eigen --out right.npz --out right.mat --out right.h5"), 0);
        PAGEFIT_VERIFY_STATUS(cli("solve in.npz --solver eigen-single --out single.mat"), 0);
    }

    void auditTakesXFromAFileOfAnyLayout()
    {
        for (const QString measurement : {"in.npz", "in.mat"})
            for (const QString answer : {"right.npz --x X", "right.mat --x X", "right.h5 --x /X"})
                PAGEFIT_VERIFY_STATUS(cli("audit " + measurement + ' ' + answer), 0);
    }

    void auditTakesXForAllPagesOrForThoseChosen()
    {
        PAGEFIT_VERIFY_STATUS(cli("solve in.npz --pages 3-5,30 --out part.mat"), 0);
        PAGEFIT_VERIFY_STATUS(cli("audit in.npz part.mat --x X --pages 3-5,30"), 0);
        PAGEFIT_VERIFY_STATUS(cli("audit in.npz right.mat --x X --pages 3-5,30"), 0);
        const ProgramRun refused = cli("audit in.npz part.mat --x X");
        PAGEFIT_VERIFY_STATUS(refused, 2);
        QVERIFY(refused.messages.contains("41 pages of 2×2"));
    }

    void auditNamesTheCauseAndWritesTheEvidence()
    {
        const ProgramRun run = cli("audit in.npz single.mat --x X --pages 11-20 --out audit.csv --json");
        PAGEFIT_VERIFY_STATUS(run, 3);
        QCOMPARE(run["cause"], "single-precision");
        QCOMPARE(run["wrong_pages"].toArray().size(), 10);
        QVERIFY(run["wrong_pages"].toArray().contains(20));
        const QStringList lines = linesOf("audit.csv");
        QVERIFY(lines[0].contains(",distance,best_relres_1,best_relres_2,radius_1_1"));
        const double distance = lines[1].split(',')[lines[0].split(',').indexOf("distance")].toDouble();
        QVERIFY(distance > 1e-9 && distance < 1e-5);
    }

    void auditRefusesBadRequests()
    {
        const std::string before = m_folder.read("right.mat");
        for (const QString words : {"", "--x Y", "--x A", "--x X --out right.mat"})
            PAGEFIT_VERIFY_STATUS(cli("audit in.npz right.mat " + words), 2);
        QCOMPARE(m_folder.read("right.mat"), before);
    }

    void compareWritesEachPage()
    {
        const ProgramRun run =
            cli("compare in.mat --solvers cpu,eigen-single --out errors.csv --out errors.mat --json");
        PAGEFIT_VERIFY_STATUS(run, 0);
        const QStringList lines = linesOf("errors.csv");
        QCOMPARE(lines[0].trimmed(), "page,axis,error_cpu,allowed_cpu,status_cpu,"
                                     "error_eigen_single,allowed_eigen_single,status_eigen_single");
        const QJsonValue single = run["solvers"][1];
        QCOMPARE(lines[single["worst_page"].toInt()].section(',', 5, 5).toDouble(),
                 single["max_error"].toDouble());
        QVERIFY(cli("info errors.mat").output.contains("error_eigen_single"));
    }

    void compareExitsWith3OnAWrongAnswer()
    {
        m_folder.write("close.csv",
                       "page,row,A1,A2,B1\n1,1,1,1.000001,3.000002\n1,2,1,1,3\n1,3,1,0.999998,2.999996\n");
        const ProgramRun run = cli("compare close.csv --solvers cpu,eigen-normal");
        PAGEFIT_VERIFY_STATUS(run, 3);
        QVERIFY(run.output.contains("eigen-normal gives wrong answers"));
    }

    void compareRefusesBadRequests()
    {
        const auto before = m_folder.names();
        for (const QString words : {"--solvers lapack", "--solvers levinson", "--out e.uff", "--out in.mat"})
            PAGEFIT_VERIFY_STATUS(cli("compare in.mat " + words), 2);
        QCOMPARE(m_folder.names(), before);
    }

    void comparesGeneratedToeplitzPages()
    {
        PAGEFIT_VERIFY_STATUS(cli("generate toeplitz --shape 64x64x1x5 --out t.mat"), 0);
        const ProgramRun run = cli("compare t.mat --toeplitz --solvers levinson --json");
        PAGEFIT_VERIFY_STATUS(run, 0);
        const double error = run["solvers"][0]["rms_error"].toDouble();
        QVERIFY(error > 1e-17 && error < 1e-12);
    }

    void selfTestExplainsEveryCheck()
    {
        const ProgramRun run = cli("selftest --json");
        PAGEFIT_VERIFY_STATUS(run, 0);
        QStringList names;
        for (const QJsonValue check : run["checks"].toArray()) {
            names.append(check["name"].toString());
            QVERIFY(check["detail"].toString().endsWith('.'));
        }
        QCOMPARE(names.join(' '), "complex-pages scale repeat fma levinson sum subnormal");
    }
};

PAGEFIT_SUITE(AccuracyCommandsTest);

} // namespace pagefit

#include "accuracy_commands_test.moc"
