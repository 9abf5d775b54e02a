#include "compute/examples/random_pages.h"
#include "io/analysis/analysis_file.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/commands/file_commands.h"
#include "ui/document/examples.h"
#include "ui/export/report.h"
#include "ui/response/entry_plot.h"

#include <fmt/core.h>

#include <random>

namespace pagefit {
namespace {

/// A finished response from 1 to 200 Hz, with modes at 40 and 120 Hz that have 2% of damping.
std::string twoModesCsv(double gain = 1)
{
    std::mt19937 random(1);
    std::normal_distribution<double> noise(0, 1e-3);
    std::string text = "Frequency (Hz),Real,Imag\n";
    for (int line = 2; line <= 400; ++line) {
        const double hertz = line / 2.0;
        Complex value{noise(random), noise(random)};
        for (const double mode : {40.0, 120.0})
            value += gain / Complex(1 - std::pow(hertz / mode, 2), 0.04 * hertz / mode);
        text += fmt::format("{},{},{}\n", hertz, value.real(), value.imag());
    }
    return text;
}

qsizetype pagesOfPdf(const QByteArray& pdf)
{
    return pdf.count("/Type /Page\n");
}

} // namespace

struct ModellingUser : WindowDriver {
    void openTwoModes()
    {
        folder.write("beam.csv", twoModesCsv());
        document().openFiles({folder / "beam.csv"});
        settle();
        clickTab("Model");
    }
    void openLoop()
    {
        document().openExample(examples().back());
        settle();
    }
    [[nodiscard]] const Model& model()
    {
        waitUntil([this] { return window.modelling().isCurrent(); });
        settle();
        return *window.modelling().result()->model;
    }
    /// The physical ones, rounded to whole hertz.
    [[nodiscard]] QList<int> modes()
    {
        QList<int> found;
        for (const Mode& mode : model().modes)
            if (mode.isPhysical() && !mode.isReal())
                found.append(qRound(mode.frequency));
        return found;
    }
    [[nodiscard]] QPoint at(double hertz)
    {
        const EntryPanel& panel = *widget<EntryPlot>("model").panels().front();
        return {qRound(panel.axis(QCPAxis::atBottom)->coordToPixel(hertz)), panel.center().y()};
    }
    void waitForFile(const std::string& name)
    {
        answerFileDialog(folder / name);
        waitUntil([&] { return std::filesystem::exists(folder / name) && !window.files().isWriting(); });
    }

    ScratchFolder folder;
};

class ModelTabTest : public QObject {
    Q_OBJECT
private slots:
    void goesFromTheClosedLoopToItsUnstablePoleAndItsMargins()
    {
        ModellingUser user;
        user.openLoop();
        QVERIFY(!user.window.modelling().isFitting() && !user.window.modelling().result());
        user.clickTab("Model");
        const std::vector<Mode>& modes = user.model().modes;
        const auto unstable = std::ranges::find(modes, -1.0, &Mode::damping);
        QVERIFY(unstable != modes.end() && std::abs(unstable->frequency - 25) < 1);
        QVERIFY(user.statement("The model is unstable"));
        QCOMPARE(user.widget<QTableView>("modes").model()->rowCount(), std::ssize(modes));
        QCOMPARE(user.widget<Plot>("model").data().back().name,
                 "X(2,2) displacement_y / current_y misfit (standard errors)");
        QCOMPARE(user.window.size(), QSize(1366, 730));

        user.clickTab("Response");
        auto& plot = user.widget<EntryPlot>("response");
        const auto nextQuantity = [&] {
            QTest::keyClick(&user.widget<QComboBox>("responseQuantity"), Qt::Key_Down);
            user.waitUntil([&] { return plot.hasData(); });
            user.settle();
        };
        nextQuantity();
        nextQuantity();
        QVERIFY(user.statement("sensitivity peak 1.2"));
        QVERIFY2(plot.panels().front()->remark().startsWith("peak 1."),
                 qPrintable(plot.panels().front()->remark()));
        nextQuantity();
        QVERIFY2(plot.panels().front()->remark().contains(QRegularExpression("^phase margin (49|50)")),
                 qPrintable(plot.panels().front()->remark()));
    }

    void aPoleIsDeletedAndAddedAtAClickAndUndone()
    {
        ModellingUser user;
        user.openTwoModes();
        QVERIFY(user.statement("A finished response"));
        QCOMPARE(user.modes(), (QList{40, 120}));
        auto& table = user.widget<QTableView>("modes");
        QTest::mouseClick(table.viewport(), Qt::LeftButton, {},
                          table.visualRect(table.model()->index(0, 3)).center());
        QCOMPARE(user.model().modes.size(), 1U);
        const int missing = user.modes().contains(40) ? 120 : 40;
        user.click("Add a pole");
        QTest::mouseClick(&user.widget("model"), Qt::LeftButton, {}, user.at(missing + 1));
        QCOMPARE(user.modes(), (QList{40, 120}));
        QVERIFY(user.document().analysis().model.poles);
        user.document().undoStack().undo();
        QCOMPARE(user.model().modes.size(), 1U);
        user.click("Automatic");
        QCOMPARE(user.modes(), (QList{40, 120}));
        QVERIFY(!user.document().hasUnsavedChanges());
    }

    void polesThatOnlyServeTheFitAreFoldedAndNoWordIsCut()
    {
        ModellingUser user;
        user.openTwoModes();
        user.document().setModelOptions({.band = Band{60, 200}}, "set the band");
        QCOMPARE(user.model().modes.size(), 2U);
        auto& table = user.widget<QTableView>("modes");
        QVERIFY(table.isRowHidden(0) && !table.isRowHidden(1));
        user.click("unfolded");
        user.settle();
        QVERIFY(!table.isRowHidden(0));
        QCOMPARE(table.model()->index(0, 2).data().toString(), "beyond the band");
        QCOMPARE_GT(table.columnWidth(2), table.fontMetrics().horizontalAdvance("beyond the band") + 6);
    }

    void theBandIsDraggedOrTypedAndSaved()
    {
        ModellingUser user;
        user.openTwoModes();
        std::ignore = user.model();
        dragIn(user.widget<Plot>("model"), user.at(80), user.at(160), Qt::ShiftModifier);
        QCOMPARE(user.modes(), QList{120});
        QVERIFY(!user.document().analysis().options.band);
        auto& from = user.widget<QLineEdit>("bandFrom");
        for (const char* typed : {"170", "1,5", "10"}) {
            QCOMPARE(user.modes(), QList{120});
            from.selectAll();
            QTest::keyClicks(&from, typed);
            QTest::keyClick(&from, Qt::Key_Return);
        }
        QCOMPARE(user.modes(), (QList{40, 120}));

        user.trigger("Save analysis");
        user.waitForFile("beam.pagefit");
        const Analysis saved = loadAnalysis(user.folder / "beam.pagefit").analysis;
        QCOMPARE(saved.model.band.value_or(Band()).low, 10.0);
        QVERIFY(saved.options == FitOptions());
        user.openLoop();
        user.document().openFiles({user.folder / "beam.pagefit"});
        user.settle();
        QCOMPARE(user.model().band.low, 10.0);
    }

    void saysWhenAFitWasCancelledOrFailed()
    {
        ModellingUser user;
        user.openTwoModes();
        std::ignore = user.model();
        user.click("delay");
        user.document().activity().cancelAll();
        user.settle();
        QVERIFY(user.statement("did not finish"));
        QVERIFY(!user.widget("modes").isEnabled());
        user.click("Refit");
        QCOMPARE(user.modes(), (QList{40, 120}));
        QVERIFY(!user.statement("did not finish"));

        user.document().setModelOptions({.band = Band{300, 400}}, "leave no line");
        user.waitUntil([&] { return !user.window.modelling().failure().isEmpty(); });
        QVERIFY(!user.widget<Plot>("model").hasData());
        user.document().undoStack().undo();
        QCOMPARE(user.modes(), (QList{40, 120}));
    }

    void anAnalysisIsAppliedToOtherFiles()
    {
        ModellingUser user;
        user.openTwoModes();
        user.document().setModelOptions({.band = Band{80, 160}}, "set the band");
        user.trigger("Save analysis");
        user.waitForFile("beam.pagefit");
        user.folder.write("later.csv", twoModesCsv(2));
        user.trigger("Apply this analysis to other files…");
        user.answerFileDialog(user.folder / "later.csv");
        user.settle();
        QCOMPARE(user.document().dataset()->title, "later.csv");
        QCOMPARE(user.modes(), QList{120});
        QVERIFY(std::abs(std::abs(user.model().at(std::array{120.0}).front()) - 50) < 1);
    }

    void exportsTheModesWithoutAVisitToTheTab()
    {
        ModellingUser user;
        user.folder.write("beam.csv", twoModesCsv());
        user.document().openFiles({user.folder / "beam.csv"});
        user.settle();
        user.chooseInExportMenu("Modes as CSV…");
        std::ignore = user.model();
        user.waitForFile("modes.csv");
        const QStringList lines = QString::fromStdString(user.folder.read("modes.csv")).split('\n');
        QCOMPARE(qRound(lines.value(2).section(',', 1, 1).toDouble()), 120);
    }

    void theReportGrowsWithTheResponsesAndHasTheModes()
    {
        ModellingUser user;
        const auto pagesOfReport = [&](bool withModes) {
            return pagesOfPdf(
                reportFile(user.document(), user.window.modelling(), user.window.plots(), withModes));
        };
        std::vector<qsizetype> pages;
        for (const std::size_t channels : {3, 6}) {
            Batch batch = randomPages({20, channels, channels, 30}, 1).batch;
            batch.hasAxis = true;
            user.open(std::move(batch));
            pages.push_back(pagesOfReport(true));
        }
        QCOMPARE_GE(pages[1] - pages[0], 2);

        user.openTwoModes();
        std::ignore = user.model();
        const qsizetype plain = pagesOfReport(false);
        QCOMPARE_GT(pagesOfReport(true), plain);
        user.document().setPresentation({.notes = QString("A line.\n").repeated(100).toStdString()},
                                        "write notes");
        QCOMPARE_GT(pagesOfReport(false), plain);
    }
};

PAGEFIT_SUITE(ModelTabTest);

} // namespace pagefit

#include "model_tab_test.moc"
