#include "compute/examples/bearing.h"
#include "compute/solve/gpu.h"
#include "io/files/staged_files.h"
#include "io/results/example.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/document/baseline.h"
#include "ui/style/text.h"

namespace pagefit {

/// Files in and out of the window.
class MainJobTest : public QObject {
    Q_OBJECT

    ScratchFolder m_folder;

    [[nodiscard]] std::filesystem::path measurement() const { return m_folder / "bearing.npz"; }

    void openAndSolve(WindowDriver& user)
    {
        user.press(Qt::Key_O, Qt::ControlModifier);
        user.answerFileDialog(measurement());
        user.settle();
        user.click("solve");
        user.settle();
    }

private slots:
    void initTestCase()
    {
        StagedFiles files;
        writeDataset(files, measurement(), exampleDataset(simulateBearing(301), "simulated"));
        files.commit();
    }

    void goesFromOpenToExport()
    {
        WindowDriver user;
        user.click("openFile");
        user.answerFileDialog(measurement());
        user.settle();
        QVERIFY(user.label("dataFacts").contains("301 pages"));
        QVERIFY(user.statement("Click Solve"));
        QVERIFY(!user.widget("export").isEnabled());

        user.click("solve");
        user.settle();
        QVERIFY(user.statement("All 301 pages passed the check"));
        QVERIFY(user.statement("over 301 pages"));
        QCOMPARE(user.label("solverLine").contains("GPU not used"), !gpuStatus().usable);
        QVERIFY(user.widget("export").isEnabled());

        user.trigger("Results as CSV…");
        user.answerFileDialog(m_folder / "results.csv");
        user.waitUntil([&] { return user.label("readOut").startsWith("Exported"); });
        const QStringList lines = toQString(m_folder.read("results.csv")).trimmed().split('\n');
        QCOMPARE(lines.size(), 302);
        const qsizetype column = lines[0].split(',').indexOf("X_2_1_re");
        QCOMPARE(lines[8].split(',').value(column).toDouble(),
                 user.fit().x[user.fit().entry(7, 1, 0)].real());
    }

    void comparesWithEigenInTheBackground()
    {
        WindowDriver user;
        openAndSolve(user);
        user.waitUntil([&] { return user.window.baseline().result() != nullptr; });
        const FitDifference& difference = user.window.baseline().result()->difference;
        QCOMPARE(difference.pages, 301U);
        QVERIFY(difference.largest > 0 && difference.largest < 1e-13);
        QVERIFY(user.label("solverLine").contains(numberText(difference.largest, 2)));
        user.trigger("Difference from Eigen");
        user.settle();
        QCOMPARE(std::ranges::max(user.widget<Plot>("difference").data()[2].values), difference.largest);
    }

    void keepsTheResultsWhenAFileIsBad()
    {
        WindowDriver user;
        openAndSolve(user);
        const auto solution = user.document().solution();
        m_folder.write("cut.npz", m_folder.read("bearing.npz").substr(0, 5000));
        user.press(Qt::Key_O, Qt::ControlModifier);
        user.answerFileDialog(m_folder / "cut.npz");
        user.settle();
        QVERIFY(user.label("banner").contains("cut.npz"));
        QVERIFY(user.document().solution() == solution);
        QVERIFY(user.document().isSolved());
    }

    void opensADroppedFile()
    {
        WindowDriver user;
        QMimeData files;
        files.setUrls({QUrl::fromLocalFile(fromPath(measurement()))});
        QDragEnterEvent enter({50, 200}, Qt::CopyAction | Qt::MoveAction, &files, Qt::LeftButton, {});
        QApplication::sendEvent(&user.window, &enter);
        QDropEvent drop({50, 200}, Qt::CopyAction | Qt::MoveAction, &files, Qt::LeftButton,
                        Qt::ShiftModifier);
        QApplication::sendEvent(&user.window, &drop);
        user.settle();
        QCOMPARE(drop.dropAction(), Qt::CopyAction);
        QVERIFY(user.window.windowTitle().startsWith("bearing.npz"));
    }

    void asksBeforeClosingAndSavesTheAnalysis()
    {
        WindowDriver user;
        openAndSolve(user);
        user.clickCheckbox(4);
        QVERIFY(!user.window.close());
        QTest::mouseClick(user.window.findChild<QMessageBox*>()->button(QMessageBox::Cancel), Qt::LeftButton);
        user.settle();
        QVERIFY(!user.window.close());
        QTest::mouseClick(user.window.findChildren<QMessageBox*>().back()->button(QMessageBox::Save),
                          Qt::LeftButton);
        user.answerFileDialog(m_folder / "kept.pagefit");
        user.waitUntil([&] { return !user.window.isVisible(); });

        WindowDriver later;
        later.click("openFile");
        later.answerFileDialog(m_folder / "kept.pagefit");
        later.settle();
        QVERIFY(later.fit().options.excludedRows == std::set<std::size_t>{4});
        QVERIFY(later.window.close());
    }

    void warnsOfSavingForAMeasurementThatHasChanged()
    {
        WindowDriver user;
        openAndSolve(user);
        std::filesystem::last_write_time(measurement(), std::filesystem::last_write_time(measurement()) -
                                                            std::chrono::hours(1));
        user.press(Qt::Key_S, Qt::ControlModifier);
        user.answerFileDialog(m_folder / "stale.pagefit");
        user.waitUntil([&] { return !user.document().analysisFile().empty(); });
        QVERIFY(user.label("banner").contains("bearing.npz has changed since it was opened"));
    }

    void remembersFilesLayoutAndTheme()
    {
        {
            WindowDriver user(Memory::Remember);
            openAndSolve(user);
            user.press(Qt::Key_D, Qt::ControlModifier);
            user.widget("Experiments").close();
            QVERIFY(user.window.close());
        }
        applyTheme(lightTheme());
        WindowDriver user(Memory::Remember);
        QVERIFY(currentTheme().dark);
        user.click("bearing.npz");
        user.settle();
        QVERIFY(user.label("dataFacts").contains("301 pages"));
        QVERIFY(!user.window.findChild<QWidget*>("experiments")->isVisible());
        user.trigger("Experiments");
        user.settle();
        QVERIFY(user.window.findChild<QWidget*>("experiments")->isVisible());
    }
};

PAGEFIT_SUITE(MainJobTest);

} // namespace pagefit

#include "main_job_test.moc"
