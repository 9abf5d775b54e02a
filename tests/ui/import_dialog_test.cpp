#include "io/formats/open_source.h"
#include "io/import/import_response.h"
#include "tests/io/sample_pages.h"
#include "tests/support/suite.h"
#include "ui/import/array_table.h"
#include "ui/import/import_dialog.h"

#include <QAbstractItemModelTester>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QRadioButton>
#include <QTabWidget>
#include <QTableView>

namespace pagefit {
namespace {

/// A dialog on the screen, worked by clicks and keys.
struct ShownImportDialog {
    explicit ShownImportDialog(const std::vector<std::filesystem::path>& files,
                               const ImportSettings& settings = {})
        : source(openSource(files)), dialog(source, settings)
    {
        dialog.show();
    }

    template <class Widget = QLineEdit>
    Widget& part(const char* name)
    {
        auto* found = dialog.findChild<Widget*>(name);
        if (found == nullptr)
            throw std::logic_error(std::string("The dialog has no ") + name);
        return *found;
    }
    QModelIndex cell(const QString& array, int column)
    {
        const QAbstractItemModel& model = *part<QTableView>("pagesArrays").model();
        return model.match(model.index(0, 0), Qt::DisplayRole, array, 1, Qt::MatchExactly)
            .value(0)
            .siblingAtColumn(column);
    }
    void tick(const QString& array, int column)
    {
        auto& view = part<QTableView>("pagesArrays");
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.visualRect(cell(array, column)).center());
    }
    QString outcome() { return part<QLabel>("pagesOutcome").text(); }
    bool canImport() { return part<QPushButton>("importButton").isEnabled(); }

    Source source;
    ImportDialog dialog;
};

} // namespace

class ImportDialogTest : public QObject {
    Q_OBJECT
private slots:
    void offersFilesAsExperiments()
    {
        const ScratchFolder folder;
        for (int run = 1; run <= 60; ++run)
            folder.write(fmt::format("run{}.csv", run),
                         fmt::format("f,A1,B1\n10,{0},1\n20,{0},2\n30,{0},3\n", run));
        ShownImportDialog shown({folder / ""});
        QCOMPARE(shown.outcome(), "3 pages with A 60×1 and B 60×1");
        QCOMPARE(shown.cell("A of 60 files", ArrayTable::SideA).data(Qt::CheckStateRole).toInt(),
                 Qt::Checked);
        QCOMPARE(importBatch(shown.source, shown.dialog.settings()).batch.input(2, 9, 0), Complex(10));
    }

    void keepsAStackOfVariables()
    {
        const ScratchFolder folder;
        std::string text = "t,u1,y1,u2,y2\n";
        for (int n = 0; n < 64; ++n)
            text += fmt::format("{},{},{},{},{}\n", n / 8.0, n % 3, n % 5, n % 7, n % 11);
        folder.write("rig.csv", text);
        const ShownImportDialog shown({folder / "rig.csv"}, {.recording = RecordingChoice{{"u*"}, {"y*"}}});
        QCOMPARE(shown.dialog.settings().recording.value_or(RecordingChoice()).inputs,
                 std::vector<std::string>{"u*"});
    }

    void offersReversedAxes()
    {
        ShownImportDialog shown({sampleFile("julia.h5")});
        QCOMPARE(differenceFromSample(importBatch(shown.source, shown.dialog.settings()).batch), "");
    }

    void importsAnAmbiguousFile()
    {
        ShownImportDialog shown({sampleFile("ambiguous.mat")});
        const QAbstractItemModelTester tester(shown.part<QTableView>("pagesArrays").model());
        QCOMPARE(shown.cell("gap", ArrayTable::Size).data(), "5×4×2");
        QCOMPARE(shown.cell("gap", ArrayTable::Type).data(), "complex128");
        QTRY_VERIFY(shown.cell("gap", ArrayTable::Preview).data().toString().startsWith("111 + 1i"));
        VERIFY_CONTAINS(shown.cell("<b>note", ArrayTable::Name).data(Qt::ToolTipRole).toString(),
                        "&lt;b&gt;");
        QVERIFY(!shown.canImport());

        shown.tick("gap", ArrayTable::SideA);
        shown.tick("current", ArrayTable::SideB);
        VERIFY_CONTAINS(shown.outcome(), "Choose a layout");
        QVERIFY(!shown.canImport());
        QTest::mouseClick(&shown.part<QRadioButton>("pagesFirst"), Qt::LeftButton, {}, {8, 10});
        QCOMPARE(shown.outcome(), "5 pages with A 4×2 and B 4×2");

        QTest::keyClick(&shown.part<QComboBox>("pagesAxis"), Qt::Key_Down);
        QTest::keyClicks(&shown.part("pagesStart"), "2");
        QTest::keyClicks(&shown.part("pagesStep"), "0.5");
        QTest::keyClicks(&shown.part("nameA2"), "vertical");
        QTest::keyClicks(&shown.part("unitA2"), "mm");
        QTest::keyClicks(&shown.part("gainB1"), "-2.5");
        QTest::mouseClick(&shown.part<QPushButton>("importButton"), Qt::LeftButton);
        QCOMPARE(shown.dialog.result(), QDialog::Accepted);

        const Batch batch = importBatch(shown.source, shown.dialog.settings()).batch;
        QCOMPARE(batch.input(4, 3, 1), sampleA(5, 4, 2));
        QCOMPARE(batch.measured(4, 3, 0), -2.5 * sampleB(5, 4, 1));
        QCOMPARE(batch.axis, (std::vector<double>{2, 2.5, 3, 3.5, 4}));
        QCOMPARE(batch.inputs, (std::vector<Channel>{{"gap 1", ""}, {"vertical", "mm"}}));
    }

    void offersWeightsAndOneA()
    {
        const ScratchFolder folder;
        const std::vector<Complex> ones(32, 1);
        folder.write("A.npy", npyBytes({4, 4}, std::span(ones).first(16)));
        folder.write("B.npy", npyBytes({4, 4, 2}, ones));
        folder.write("w.csv", "w\n1\n2\n3\n4\n");
        ShownImportDialog shown({folder / "A.npy", folder / "B.npy", folder / "w.csv"});
        QCOMPARE(shown.outcome(), "4 pages with A 4×1 and B 4×2");
        QTest::keyClick(&shown.part<QCheckBox>("pagesOneA"), Qt::Key_Space);
        QCOMPARE(shown.outcome(), "4 pages with one A 4×4 and B 4×2");
        QTest::keyClick(&shown.part<QComboBox>("pagesWeights"), Qt::Key_End);
        QTest::mouseClick(&shown.part<QPushButton>("importButton"), Qt::LeftButton);

        const Batch batch = importBatch(shown.source, shown.dialog.settings()).batch;
        QVERIFY(batch.oneA);
        QCOMPARE(batch.weights, (std::vector<double>{1, 2, 3, 4}));
    }

    void returnsEarlierSettingsUnchanged()
    {
        const auto path = sampleFile("numpy_stored.npz");
        const ImportSettings settings = importFile(path, {.gainsA = {0.1, 3},
                                                          .pages = {{2, 3}},
                                                          .inputs = {{"x", "µm"}, {}},
                                                          .axis = {"speed", "rpm"}})
                                            .settings;
        ShownImportDialog shown({path}, settings);
        QVERIFY(shown.canImport());
        QCOMPARE(shown.part("gainA1").text(), "0.1");
        QVERIFY(shown.dialog.settings() == settings);
    }

    void keepsThePairOfARunTogether()
    {
        ShownImportDialog shown({sampleFile("numpy_stored.npz"), sampleFile("octave_v6.mat")});
        shown.tick("numpy_stored:A", ArrayTable::SideA);
        shown.tick("octave_v6:A", ArrayTable::SideA);
        QCOMPARE(shown.dialog.settings().arrays.a, "octave_v6:A");
        QCOMPARE(shown.dialog.settings().arrays.b, "octave_v6:B");
    }

    void putsColumnsSideBySide()
    {
        const ScratchFolder folder;
        folder.write("table.csv", "f,x,force,y\n1,2,3,4\n1,5,6,7\n2,2,3,4\n2,5,6,7\n");
        ShownImportDialog shown({folder / "table.csv"});
        shown.tick("y", ArrayTable::SideA);
        shown.tick("x", ArrayTable::SideA);
        shown.tick("force", ArrayTable::SideB);
        QCOMPARE(shown.dialog.settings().arrays.a, "y,x");
        QCOMPARE(shown.outcome(), "2 pages with A 2×2 and B 2×1");
    }

    void saysWhyAChoiceCannotBeImported()
    {
        ShownImportDialog shown({sampleFile("numpy_stored.npz")});
        QTest::keyClicks(&shown.part("gainA2"), "1,5");
        VERIFY_CONTAINS(shown.part<QLabel>("importProblem").text(), "gain of A2");
        QVERIFY(!shown.canImport());
        shown.part("gainA2").clear();
        QVERIFY(shown.canImport());

        shown.tick("f", ArrayTable::SideB);
        VERIFY_CONTAINS(shown.outcome(), "counts differ");
        QVERIFY(!shown.outcome().contains("--") && !shown.canImport());
    }

    void opensOnTheRecordingForTimeSeries()
    {
        const ScratchFolder folder;
        std::string table = "time,hammer,tip\n";
        for (int sample = 0; sample < 256; ++sample)
            table += fmt::format("{},{},{}\n", sample / 64.0, sample % 7, sample % 5);
        folder.write("record.csv", table);
        QCOMPARE(ShownImportDialog({folder / "record.csv"}).part<QTabWidget>("importTabs").currentIndex(), 1);

        ShownImportDialog shown({folder / "record.csv"}, {.recording = RecordingChoice{{"hammer"}, {"tip"}}});
        QTRY_VERIFY(shown.canImport());
        QTest::keyClicks(&shown.part("gainA1"), "4");
        QCOMPARE(shown.dialog.settings().gainsA, std::vector{4.0});
        QCOMPARE(importBatch(shown.source, shown.dialog.settings()).batch.outputs.at(0).name, "tip");
    }

    void takesAFinishedResponseFromColumnsWithoutNames()
    {
        const ScratchFolder folder;
        folder.write("bare.txt", "1 20 -90\n2 20 -90\n3 20 -90\n4 20 -90\n");
        ShownImportDialog shown({folder / "bare.txt"});
        auto& tabs = shown.part<QTabWidget>("importTabs");
        tabs.setCurrentIndex(tabs.count() - 1);
        const auto& button = shown.part<QPushButton>("importButton");
        QAbstractItemModel& table = *shown.part<QTableView>("responseArrays").model();
        for (const int row : {1, 2})
            table.setData(table.index(row, 0), Qt::Checked, Qt::CheckStateRole);
        QTRY_VERIFY(shown.part<QLabel>("responseOutcome").text().contains("which frequencies"));
        QVERIFY(!button.isEnabled());
        shown.part<QComboBox>("responseAxis").setCurrentText("#1");
        shown.part<QComboBox>("responseUnit").setCurrentText("kHz");
        shown.part<QComboBox>("responseParts").setCurrentText("decibels and degrees");
        QTRY_VERIFY(button.isEnabled());
        const Response read =
            *importResponse(openSource({folder / "bare.txt"}), shown.dialog.settings()).finished;
        QCOMPARE(read.hertz.back(), 4000.0);
        QVERIFY(std::abs(read.x[0] - Complex(0, -10)) < 1e-12);
    }
};

PAGEFIT_SUITE(ImportDialogTest);

} // namespace pagefit

#include "import_dialog_test.moc"
