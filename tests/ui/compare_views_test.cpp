#include "compute/examples/random_pages.h"
#include "compute/verify/accuracy/comparison.h"
#include "io/files/staged_files.h"
#include "io/results/writers/dataset.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"

namespace pagefit {

/// The Solvers tab, the audit and the self-test, by clicks.
class CompareViewsTest : public QObject {
    Q_OBJECT

    static constexpr Shape shape{12, 2, 1, 40};
    static constexpr std::size_t hardPage = 25;

    /// One page has nearly equal columns, which the normal equations cannot tell apart well enough.
    static Batch withOneHardPage()
    {
        Batch batch = randomPages(shape).batch;
        for (std::size_t row = 0; row < shape.rows; ++row) {
            Complex* a = &batch.a[hardPage * batch.aPerPage() + row];
            a[shape.rows] = a[0] + 1e-6 * a[shape.rows];
            batch.b[hardPage * batch.bPerPage() + row] = a[0] - 2.0 * a[shape.rows];
        }
        return batch;
    }

    static void writeArrays(const std::filesystem::path& path, std::vector<DatasetArray> arrays)
    {
        StagedFiles files;
        writeDataset(files, path, {.arrays = std::move(arrays)});
        files.commit();
    }

    static Buffer<Complex> rightAnswerTo(const Batch& batch)
    {
        return timedFit(findSolver("eigen"), batch).x;
    }

    static void waitForStatement(WindowDriver& user, const QString& words)
    {
        user.waitUntil([&] { return user.statement(words) != nullptr; });
        user.settle();
    }

    static void exportTo(WindowDriver& user, const QString& button, const std::filesystem::path& path)
    {
        user.click(button);
        user.answerFileDialog(path);
        user.waitUntil([&] { return std::filesystem::exists(path); });
    }

    static QTreeWidget& openCompareTab(WindowDriver& user)
    {
        user.open(withOneHardPage());
        user.clickTab("Solvers");
        user.waitUntil([&] { return user.widget("compare").isEnabled(); });
        return user.widget<QTreeWidget>("solvers");
    }

    /// `across` is 10 pixels for the row's checkbox.
    static void clickRow(QTreeWidget& table, QTreeWidgetItem* row, int across = 60)
    {
        table.scrollToItem(row);
        QTest::mouseClick(table.viewport(), Qt::LeftButton, {},
                          {across, table.visualItemRect(row).center().y()});
    }

    static QTreeWidgetItem* rowOf(QTreeWidget& table, const QString& solver)
    {
        return table.findItems(solver, Qt::MatchExactly).at(0);
    }

private slots:
    void compareLeadsToTheWrongPage()
    {
        WindowDriver user;
        QTreeWidget& table = openCompareTab(user);
        QVERIFY(!user.widget("exportComparison").isEnabled());
        user.click("compare");
        waitForStatement(user, "eigen-normal is wrong on 1 page");
        QCOMPARE(rowOf(table, "cpu")->text(5), "rounding only");
        user.click("Show", "eigen-normal is wrong on 1 page");
        QCOMPARE(user.view().page(), hardPage);

        const std::vector<PlotColumn> drawn = user.widget<Plot>("solver_errors").data();
        QCOMPARE(drawn.back().name, "eigen-normal");
        QVERIFY(drawn.back().values[hardPage] > drawn[1].values[hardPage]);
        QVERIFY(drawn.back().values[0] < drawn[1].values[0]);

        clickRow(table, rowOf(table, "cpu"));
        QVERIFY(user.statement("cpu differs from the reference by rounding only"));
        QCOMPARE(user.widget<Plot>("solver_errors").data().back().name, "cpu");
    }

    void compareRunsAndExportsOnlyWhatIsTicked()
    {
        const ScratchFolder folder;
        WindowDriver user;
        QTreeWidget& table = openCompareTab(user);
        clickRow(table, rowOf(table, "eigen-normal"), 10);
        user.click("compare");
        user.waitUntil([&] { return user.widget("exportComparison").isEnabled(); });
        exportTo(user, "exportComparison", folder / "errors.csv");
        const QString csv = QString::fromStdString(folder.read("errors.csv"));
        QVERIFY(csv.contains("error_eigen_svd") && !csv.contains("eigen_normal"));
        QCOMPARE(csv.count('\n'), shape.pages + 1);
    }

    void aComparisonGoesWithItsPagesAndRows()
    {
        WindowDriver user;
        openCompareTab(user);
        for (const bool reopen : {false, true}) {
            user.click("compare");
            waitForStatement(user, "wrong answers");
            if (reopen)
                user.open(randomPages({5, 1, 1, 3}).batch);
            else
                user.clickCheckbox(3);
            user.settle();
            QVERIFY(!user.statement("wrong answers") && !user.widget("exportComparison").isEnabled());
        }
    }

    void auditFindsXInTheOpenFile()
    {
        const ScratchFolder folder;
        const Batch batch = randomPages(shape).batch;
        Buffer<Complex> x = rightAnswerTo(batch);
        x[2 * 7] *= 1 + 1e-9;
        writeArrays(folder / "all.mat",
                    {{"A", batch.a, {12, 2}}, {"B", batch.b, {12, 1}}, {"theirs", x, {2, 1}}});
        WindowDriver user;
        user.document().openFiles({folder / "all.mat"});
        user.settle();
        user.trigger("Check another program's X…");
        waitForStatement(user, "fails the check on 1 of 40 pages");
        auto& wrong = user.widget<QTreeWidget>("wrongPages");
        QCOMPARE(wrong.topLevelItemCount(), 1);
        clickRow(wrong, wrong.topLevelItem(0));
        QCOMPARE(user.view().page(), 7U);

        user.document().setRowsExcluded({0}, true);
        waitForStatement(user, "excludes 1 experiment");
        user.open(randomPages({5, 1, 1, 3}).batch);
        QVERIFY(!user.statement("fails the check on"));
    }

    void auditTakesAnotherFileAndNamesTheCause()
    {
        const ScratchFolder folder;
        Buffer<Complex> x = rightAnswerTo(randomPages(shape).batch);
        writeArrays(folder / "right.npz", {{"X", x, {2, 1}}});
        std::ranges::for_each(x, [](Complex& entry) { entry = std::conj(entry); });
        writeArrays(folder / "conjugated.mat", {{"H", x, {2, 1}}});
        folder.write("broken.npz", "PK\3\4");

        WindowDriver user;
        user.open(randomPages(shape).batch);
        user.trigger("Check another program's X…");
        waitForStatement(user, "40 pages of 2×1");
        for (const auto& [file, words] : {std::pair{"right.npz", "This X is right"},
                                          {"broken.npz", "broken.npz"},
                                          {"conjugated.mat", "complex conjugate"}}) {
            user.click("otherFile");
            user.answerFileDialog(folder / file);
            waitForStatement(user, words);
            QVERIFY(user.statement(words));
        }
        exportTo(user, "exportAudit", folder / "audit.csv");
        QVERIFY(folder.read("audit.csv").find("distance,best_relres_1") != std::string::npos);
    }

    void selfTestNeedsNoFile()
    {
        const ScratchFolder folder;
        WindowDriver user;
        user.trigger("Check this machine…");
        waitForStatement(user, "passed on the CPU");
        QVERIFY(user.statement("fma passed") && user.statement("levinson passed"));
        exportTo(user, "exportSelfTest", folder / "machine.txt");
        QVERIFY(folder.read("machine.txt").find("subnormal: passed") != std::string::npos);
    }
};

PAGEFIT_SUITE(CompareViewsTest);

} // namespace pagefit

#include "compare_views_test.moc"
