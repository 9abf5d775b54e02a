#include "compute/examples/random_pages.h"
#include "compute/response/bands.h"
#include "io/analysis/analysis_file.h"
#include "io/results/results.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/response/entry_plot.h"

#include <numbers>

namespace pagefit {
namespace {

/// Two inputs in A and two outputs in µm over 1 to 100 Hz. X(i,j) is i j `gain` times a delay of 20 ms, and
/// ten times that at 40 Hz.
Batch delayPages(double gain = 1)
{
    Batch batch = randomPages({12, 2, 2, 100}, 1).batch;
    batch.hasAxis = true;
    batch.axisChannel = {"frequency", "Hz"};
    batch.inputs = {{"coil x", "A"}, {"coil y", "A"}};
    batch.outputs = {{"gap x", "µm"}, {"gap y", "µm"}};
    for (std::size_t cell = 0; cell < batch.b.size(); ++cell) {
        const std::size_t page = cell / 24;
        const std::size_t row = cell % 12;
        const double size = gain * (cell % 24 < 12 ? 1 : 2) * (page == 39 ? 10 : 1);
        batch.axis[page] = static_cast<double>(page + 1);
        batch.b[cell] =
            1e-6 * batch.b[cell] + (batch.input(page, row, 0) + 2.0 * batch.input(page, row, 1)) *
                                       std::polar(size, -0.04 * std::numbers::pi * batch.axis[page]);
    }
    return batch;
}

QPoint pixelInPanel(const EntryPanel& panel, double x, double y)
{
    return QPointF(panel.axis(QCPAxis::atBottom)->coordToPixel(x),
                   panel.axis(QCPAxis::atLeft)->coordToPixel(y))
        .toPoint();
}

} // namespace

/// A window that shows those pages in its Response tab.
struct ResponseUser : WindowDriver {
    explicit ResponseUser(Memory memory = Memory::Forget) : WindowDriver(memory)
    {
        open(delayPages());
        clickTab("Response");
    }

    void toggle(const QString& name)
    {
        click(name);
        waitForPlot();
    }
    void choose(const QString& entry)
    {
        auto& bar = widget("responseBar");
        for (const QAction* menu : bar.actions())
            for (QAction* action : menu->menu() != nullptr ? menu->menu()->actions() : QList<QAction*>())
                if (action->text() == entry)
                    return action->trigger();
        throw std::runtime_error("The bar's menus have no such entry.");
    }
    void waitForPlot()
    {
        settle();
        waitUntil([this] { return bode().hasData(); });
        settle();
    }
    [[nodiscard]] EntryPlot& bode() { return widget<EntryPlot>("response"); }
    /// By its name without the channels. Empty where the plot has no such line.
    [[nodiscard]] std::vector<double> line(const QString& name)
    {
        for (const PlotColumn& column : bode().data())
            if (QString(column.name).remove(QRegularExpression(R"(\w+ [xy] / \w+ [xy] )")) == name)
                return column.values;
        return {};
    }
};

class ResponseTabTest : public QObject {
    Q_OBJECT
private slots:
    void showsEachEntryWithItsUnitPeakAndBand()
    {
        ResponseUser user;
        QCOMPARE(user.bode().panels().size(), 10);
        const EntryPanel& entry = *user.bode().panels()[5];
        QCOMPARE(entry.heading(), "gap x ← coil y");
        QCOMPARE(entry.remark(), "peak 26 dB re 1 µm/A at 40 Hz");
        QVERIFY(std::abs(user.line("X(2,1) phase (°)").at(99) + 720) < 0.01);

        user.toggle("dB");
        QCOMPARE(entry.remark(), "peak 20 µm/A at 40 Hz");
        const double size = user.line("X(2,2) magnitude (µm/A)").at(0);
        QVERIFY(std::abs(size - 4) < 1e-4);
        QCOMPARE(user.line("X(2,2) magnitude (µm/A), 95% to").at(0), size + confidenceRadii(user.fit())[3]);
        QCOMPARE(user.line("coherence of gap y").at(0), coherence(user.fit(), 0, 1));

        user.document().setBand(Band{40, 60});
        user.settle();
        QCOMPARE(user.bode().panels()[5]->remark(), "greatest 20 µm/A at 40 Hz");

        user.view().setLogAxis(true);
        QCOMPARE(entry.axis(QCPAxis::atBottom)->scaleType(), QCPAxis::stLogarithmic);
        for (const char* name : {"95%", "Phase", "Coherence"})
            user.toggle(name);
        QCOMPARE(user.bode().panels().size(), 4);
        QVERIFY(user.line("X(2,2) magnitude (µm/A), 95% to").empty());
    }

    void aClickEnlargesAnEntryAndTheNextSelectsAPage()
    {
        ResponseUser user;
        QTest::mouseClick(&user.bode(), Qt::LeftButton, {}, user.bode().panels()[5]->center());
        user.settle();
        QCOMPARE(user.bode().panels().size(), 3);
        const EntryPanel& entry = *user.bode().panels()[0];
        QCOMPARE(entry.heading(), "gap x ← coil y");
        QCOMPARE(entry.axis(QCPAxis::atLeft)->label(), "magnitude (dB re 1 µm/A)");
        QTest::mouseClick(&user.bode(), Qt::LeftButton, {}, pixelInPanel(entry, 40, 26));
        QCOMPARE(user.view().page().value_or(0), 39U);
        user.press(Qt::Key_Backspace);
        user.settle();
        QCOMPARE(user.bode().panels().size(), 10);
    }

    void nyquistShowsThePathAndFindsItsPages()
    {
        ResponseUser user;
        QTest::keyClick(&user.widget<QComboBox>("responseKind"), Qt::Key_Down);
        user.settle();
        auto& plot = user.widget<EntryPlot>("nyquist");
        QCOMPARE(plot.panels().size(), 4);
        const EntryPanel& entry = *plot.panels()[0];
        QVERIFY(std::abs(entry.width() - entry.height()) <= 1);
        const Complex peak = user.fit().x[user.fit().entry(39, 0, 0)];
        QTest::mouseClick(&plot, Qt::LeftButton, {}, pixelInPanel(entry, peak.real(), peak.imag()));
        QCOMPARE(user.view().page().value_or(0), 39U);
    }

    void aPinnedResponseLiesUnderTheNextByName()
    {
        ResponseUser user;
        user.toggle("dB");
        user.toggle("Pin");
        const std::vector<double> before = user.line("X(1,2) magnitude (µm/A)");
        Batch next = delayPages(3);
        std::swap(next.outputs[0], next.outputs[1]);
        next.inputs[1].unit = "mA";
        user.open(std::move(next));
        user.waitForPlot();
        QCOMPARE(user.line("pinned X(1,1) magnitude (µm/A)"), before);
        QVERIFY(std::abs(user.line("X(1,1) magnitude (µm/A)").at(0) - 3) < 1e-4);
        QVERIFY(std::abs(user.line("pinned X(2,1) magnitude (µm/mA)").at(0) - 0.004) < 1e-7);
        user.toggle("Pin");
        QVERIFY(user.line("pinned X(1,1) magnitude (µm/A)").empty());
    }

    void drawsOnlyTheLimitsThatAreTyped()
    {
        ResponseUser user;
        QCOMPARE(user.bode().itemCount(), 0);
        user.choose("Limit lines…");
        user.settle();
        auto& field = user.widget<QLineEdit>("limitField");
        QTest::keyClicks(&field, "1,5");
        QTest::keyClick(&field, Qt::Key_Return);
        QVERIFY(field.isVisible());
        field.selectAll();
        QTest::keyClicks(&field, "3, 40 d");
        QTest::keyClick(&field, Qt::Key_Return);
        QVERIFY(field.isVisible());
        QTest::keyClicks(&field, "B");
        QTest::keyClick(&field, Qt::Key_Return);
        user.settle();
        QCOMPARE(user.document().analysis().limitLines, (std::vector{3.0, 100.0}));
        QCOMPARE(user.bode().itemCount(), 8);
        QVERIFY(user.bode().panels()[0]->axis(QCPAxis::atLeft)->range().contains(40));
        user.document().undoStack().undo();
        user.settle();
        QCOMPARE(user.bode().itemCount(), 0);
    }

    void followsPagesOfAnotherShape()
    {
        ResponseUser user;
        user.toggle("Pin");
        user.open(randomPages({20, 6, 1, 1}, 1).batch);
        user.waitUntil([&] { return user.statement("is not drawn") != nullptr; });
        QTest::keyClick(&user.widget<QComboBox>("responseInputs"), Qt::Key_Down);
        user.settle();
        QCOMPARE(user.bode().panels().size(), 9);
        QTest::keyClick(&user.widget<QComboBox>("responseInputs"), Qt::Key_Down);
        user.settle();
        QCOMPARE(user.bode().panels()[0]->heading(), "B1 ← A4");
    }

    void fourByFourCanBeReadOnASmallScreen()
    {
        ResponseUser user;
        user.open(randomPages({20, 4, 4, 50}, 1).batch);
        user.settle();
        QCOMPARE(user.bode().panels().size(), 16);
        QCOMPARE(user.bode().height(), user.bode().parentWidget()->height());
        for (const EntryPanel* panel : user.bode().panels())
            QVERIFY(panel->height() >= 70 && panel->width() >= 200);
        user.window.resize(1920, 1040);
        user.settle();
        QCOMPARE(user.bode().panels().size(), 36);
    }

    void aLargeMatrixOpensOnItsOverview()
    {
        ResponseUser user;
        user.open(randomPages({20, 2, 9, 50}, 1).batch);
        auto& overview = user.widget<Plot>("overview");
        QTest::mouseClick(&overview, Qt::LeftButton, {}, pixelIn(overview, 20, 9 + 6.5));
        user.settle();
        QCOMPARE(user.bode().panels()[0]->heading(), "B7 ← A2");
        QCOMPARE(user.view().page().value_or(0), 19U);
        user.press(Qt::Key_Backspace);
        QVERIFY(overview.isVisible());
    }

    void theDataNameChannelsAndUnitsWhateverIsInSight()
    {
        ResponseUser user;
        user.toggle("Phase");
        const std::vector<PlotColumn> columns = user.bode().data();
        QCOMPARE(columns.at(1).name, "frequency (Hz)");
        QCOMPARE(columns.at(4).name, "X(1,2) gap y / coil x magnitude (dB re 1 µm/A)");
        QCOMPARE(columns.at(5).name, "X(1,2) gap y / coil x phase (°)");
    }

    void wrapsThePhaseSharesAxesAndTakesTypedLimits()
    {
        ResponseUser user;
        user.choose("Wrap the phase");
        QVERIFY(std::abs(user.line("X(1,1) phase (°)").at(59) + 72) < 0.01);
        user.choose("Outputs on one axis");
        user.settle();
        QCOMPARE(user.bode().panels().size(), 6);

        user.choose("Axis limits…");
        user.settle();
        for (const auto& [field, text] : {std::pair{"pagesFrom", "20"},
                                          {"pagesTo", "10"},
                                          {"magnitudeFrom", "-6"},
                                          {"magnitudeTo", "50"}})
            user.widget<QLineEdit>(field).setText(text);
        auto& end = user.widget<QLineEdit>("pagesTo");
        QTest::keyClick(&end, Qt::Key_Return);
        QVERIFY(end.isVisible());
        end.setText("60");
        QTest::keyClick(&end, Qt::Key_Return);
        user.settle();
        const EntryPanel& panel = *user.bode().panels()[3];
        QCOMPARE(panel.axis(QCPAxis::atBottom)->range(), QCPRange(20, 60));
        QCOMPARE(panel.axis(QCPAxis::atLeft)->range(), QCPRange(-6, 50));
        // They were decibels.
        user.toggle("dB");
        QCOMPARE_LT(panel.axis(QCPAxis::atLeft)->range().upper, 45);
    }

    void showsTheInverseOfASquareResponse()
    {
        ResponseUser user;
        user.open(randomPages({20, 1, 1, 30}, 1).batch);
        QTest::keyClick(&user.widget<QComboBox>("responseQuantity"), Qt::Key_Down);
        user.waitForPlot();
        QVERIFY(std::abs(user.bode().data().at(1).values.at(7) + toDecibels(std::abs(user.fit().x[7]))) <
                1e-9);
        user.open(randomPages({20, 2, 1, 30}, 1).batch);
        QCOMPARE(user.widget<QComboBox>("responseQuantity").currentText(), "Response");
    }

    void theEstimatorIsAnUndoableChoice()
    {
        ResponseUser user;
        user.open(randomPages({20, 2, 1, 30}, 1).batch);
        const Complex plain = user.fit().x[0];
        // H2 takes a square response, so the list skips it.
        QTest::keyClick(&user.widget<QComboBox>("estimator"), Qt::Key_Down);
        user.settle();
        QCOMPARE(user.fit().options.estimator, ResponseEstimator::Hv);
        QVERIFY(user.fit().x[0] != plain);
        QVERIFY(!user.bode().data().back().name.contains("95%"));
        user.document().undoStack().undo();
        user.settle();
        QCOMPARE(user.widget<QComboBox>("estimator").currentText(), "H1");
        QCOMPARE(user.fit().x[0], plain);
    }

    void overlaysFilesAndShowsWhereTheyDiffer()
    {
        ResponseUser user;
        const ScratchFolder folder;
        const auto overlay = [&](const std::string& name) {
            writeResults({folder / name}, user.document().outcome());
            user.choose("Overlay finished responses…");
            user.answerFileDialog(folder / name);
            user.waitUntil(
                [&] { return user.statement("Agrees with " + QString::fromStdString(name)) != nullptr; });
        };
        overlay("before.npz");
        Batch cracked = delayPages();
        // The second output, from 61 to 70 Hz.
        for (std::size_t cell = 60 * 24; cell < 70 * 24; ++cell)
            cracked.b[cell] *= cell % 24 < 12 ? 1 : 1.1;
        user.open(std::move(cracked));
        overlay("after.mat");
        QVERIFY(user.statement("Differs from before.npz"));
        const std::vector<Difference>& found = user.bode().settings().scene->others.at(0).differences;
        QCOMPARE(found.size(), 2U);
        QVERIFY(found[0].output == 1 && found[0].band == (Band{61, 70}));
        user.click("Show", "Differs from");
        QVERIFY(*user.view().page() >= 60 && *user.view().page() < 70);
    }

    void aSavedAnalysisKeepsPinsLimitsAndNotes()
    {
        const ScratchFolder folder;
        ResponseUser user;
        writeResults({folder / "x.npz"}, user.document().outcome());
        user.toggle("Pin");
        user.document().openFiles({folder / "x.npz"});
        user.waitUntil(
            [&] { return !user.document().canSolve() && user.statement("Agrees with pinned") != nullptr; });
        QVERIFY(user.document().hasUnsavedChanges() && !user.document().hasUnsavedChanges(false));
        Presentation view = user.document().analysis().view;
        view.title = "Pump 7";
        view.range = Band{20, 40};
        view.responseLimits = {{-3, 30}, user.bode().settings().scale(), {-90, {}}};
        user.document().setPresentation(view, "type");
        saveAnalysis(folder / "x.pagefit", user.document().analysis());

        user.document().setPresentation({}, "clear");
        user.document().openFiles({folder / "x.pagefit"});
        user.waitUntil([&] {
            return !user.document().analysisFile().empty() && user.statement("Agrees with pinned") != nullptr;
        });
        QCOMPARE(user.document().analysis().view.title, "Pump 7");
        QVERIFY(user.bode().settings().magnitudeLimits == view.responseLimits.magnitude);
        QVERIFY(user.view().range() == (Extent{20, 40}) && !user.document().hasUnsavedChanges());
    }

    void remembersItsSwitches()
    {
        for (const int panels : {10, 6}) {
            ResponseUser user(Memory::Remember);
            QCOMPARE(user.bode().panels().size(), panels);
            user.toggle("Phase");
            user.window.close();
        }
    }
};

PAGEFIT_SUITE(ResponseTabTest);

} // namespace pagefit

#include "response_tab_test.moc"
