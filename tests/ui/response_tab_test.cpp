#include "compute/examples/random_pages.h"
#include "compute/response/response.h"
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
        settle();
    }
    [[nodiscard]] EntryPlot& bode() { return widget<EntryPlot>("response"); }
    /// Empty where the plot has no such line.
    [[nodiscard]] std::vector<double> line(const QString& name)
    {
        for (const PlotColumn& column : bode().data())
            if (column.name == name)
                return column.values;
        return {};
    }
};

QPoint pixelInPanel(const EntryPanel& panel, double x, double y)
{
    return QPointF(panel.axis(QCPAxis::atBottom)->coordToPixel(x),
                   panel.axis(QCPAxis::atLeft)->coordToPixel(y))
        .toPoint();
}

} // namespace

class ResponseTabTest : public QObject {
    Q_OBJECT
private slots:
    void showsEachEntryWithItsUnitPeakAndBand()
    {
        ResponseUser user;
        QCOMPARE(user.bode().panels().size(), 10);
        const EntryPanel& entry = *user.bode().panels()[5];
        QCOMPARE(entry.heading(), "gap x ← coil y, X(2,1)");
        QCOMPARE(entry.remark(), "peak 26 dB re 1 µm/A at 40 Hz");
        QVERIFY(std::abs(user.line("X(2,1) phase (°)").at(99) + 720) < 0.01);

        user.toggle("dB");
        QCOMPARE(entry.remark(), "peak 20 µm/A at 40 Hz");
        const double size = user.line("X(2,2) magnitude (µm/A)").at(0);
        QVERIFY(std::abs(size - 4) < 1e-4);
        QCOMPARE(user.line("X(2,2) magnitude (µm/A), 95% to").at(0),
                 size + confidenceRadius(user.fit(), 0, 1, 1));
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
        QCOMPARE(entry.heading(), "gap x ← coil y, X(2,1)");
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
        QCOMPARE(user.line("pinned X(1,1) magnitude (µm/A)"), before);
        QVERIFY(std::abs(user.line("X(1,1) magnitude (µm/A)").at(0) - 3) < 1e-4);
        QVERIFY(user.line("pinned X(2,1) magnitude (µm/mA)").empty());
        user.toggle("Pin");
        QVERIFY(user.line("pinned X(1,1) magnitude (µm/A)").empty());
    }

    void drawsOnlyTheLimitsThatAreTyped()
    {
        ResponseUser user;
        QCOMPARE(user.bode().itemCount(), 0);
        user.toggle("Limits…");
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
        QCOMPARE(user.bode().panels().size(), 9);
        QTest::keyClick(&user.widget<QComboBox>("responseInputs"), Qt::Key_Down);
        user.settle();
        QVERIFY(user.bode().panels()[0]->heading().endsWith("X(4,1)"));
    }

    void scrollsRatherThanCrushALargeMatrix()
    {
        ResponseUser user;
        user.open(randomPages({20, 4, 4, 50}, 1).batch);
        user.settle();
        QCOMPARE(user.bode().panels().size(), 36);
        QVERIFY(user.bode().height() > user.bode().parentWidget()->height());
        for (const EntryPanel* panel : user.bode().panels())
            QVERIFY(panel->height() >= 15);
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
