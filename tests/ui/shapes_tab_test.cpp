#include "io/formats/open_source.h"
#include "io/results/plate_example.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/document/modelling.h"
#include "ui/response/entry_plot.h"
#include "ui/shapes/shape_plot.h"

namespace pagefit {

class ShapesTabTest : public QObject {
    Q_OBJECT

    /// Up to the import dialog, with its choice checked.
    static void openHits(WindowDriver& user, const ScratchFolder& folder)
    {
        writePlate(SimulatedPlate({3, 12, 2, 1025}, 1), folder / "hits");
        user.document().openFiles({folder / "hits"});
        user.settle();
        user.waitUntil([&] { return user.widget("importButton").isEnabled(); });
    }

private slots:
    void takesAFolderOfHitsToAMovingShapeItsMacAndAFile()
    {
        const ScratchFolder folder;
        WindowDriver user;
        openHits(user, folder);
        QCOMPARE(user.label("recordingOutcome"), "Hammer at 12 points");
        QCOMPARE(user.widget<QTableWidget>("pointTable").item(10, 0)->text(), "11+Z");
        user.click("importButton");
        user.waitUntil([&] { return user.window.modelling().isCurrent(); });
        QVERIFY(user.statement("12 points merged"));
        QCOMPARE(user.label("scaling"), "Shapes on 12 points, of unit modal mass.");

        auto& plot = user.widget<ShapePlot>("shapes");
        QVERIFY(std::abs(plot.shapes().at(0).mode.frequency - 40) < 0.01);
        const QImage first = plot.grab().toImage();
        user.waitUntil([&] { return plot.grab().toImage() != first; });
        user.click("Move");
        user.settle();
        const QImage still = plot.grab().toImage();
        QTest::qWait(60);
        QCOMPARE(plot.grab().toImage(), still);
        dragIn(plot, {200, 200}, {260, 200});
        QVERIFY(plot.grab().toImage() != still);

        auto& likeness = user.widget<Plot>("mac");
        QTest::mouseClick(&likeness, Qt::LeftButton, {}, pixelIn(likeness, 3.5, 2.5));
        QCOMPARE(plot.shapes().size(), 2U);
        QVERIFY(std::abs(plot.shapes()[1].mode.frequency - 160) < 0.05);
        auto& indicator = user.widget<Plot>("mode_indicator");
        QTest::mouseClick(&indicator, Qt::LeftButton, {},
                          {pixelIn(indicator, 200, 0).x(), indicator.axisRect()->center().y()});
        QVERIFY(plot.shapes()[0].caption.startsWith("Measured at") &&
                std::abs(plot.shapes()[0].mode.frequency - 200) < 4);

        user.chooseInExportMenu("Shapes as");
        user.answerFileDialog(folder / "modes.uff");
        user.waitUntil([&] { return user.label("readOut").startsWith("Exported"); });
        QCOMPARE(openSource({folder / "modes.uff"}).shapes.modes.size(), 9U);

        user.widget<QTableView>("points").selectRow(4);
        user.settle();
        QCOMPARE(user.widget<EntryPlot>("response").panels()[0]->heading(), "#2 sensor1 ← 5+Z");
    }

    void aDirectionTypedOnceHoldsForEveryRun()
    {
        const ScratchFolder folder;
        WindowDriver user;
        openHits(user, folder);
        auto& table = user.widget<QTableWidget>("pointTable");
        table.item(3, 2)->setText("4-Z");
        user.waitUntil(
            [&] { return table.item(11, 2)->text() == "4-Z" && user.widget("importButton").isEnabled(); });
        user.click("importButton");
        user.settle();
        user.click("Show", "A direction is flipped");
        user.settle();
        QCOMPARE(user.widget<EntryPlot>("response").panels()[0]->heading(), "#3 sensor2 ← 4+Z");
    }

    void theNearerFaceHidesTheFarther()
    {
        // Of two squares, the upper is at rest and the lower has the greatest amplitude.
        Geometry squares;
        std::vector<Point> points;
        for (int node = 0; node < 8; ++node) {
            squares.nodes[node + 1] = {node % 4 == 1 || node % 4 == 2 ? 1.0 : 0, node % 4 > 1 ? 1.0 : 0,
                                       node < 4 ? 0 : 0.1};
            points.push_back({node + 1, 3});
        }
        squares.faces = {{1, 2, 3, 4}, {5, 6, 7, 8}};
        const Mesh mesh(&squares, points);
        const std::vector<Swing> swings =
            swingsOn(mesh, points, std::vector<Complex>{1, 1, 1, 1, 0, 0, 0, 0});
        ShapeStyle style;
        style.heat.fill(0xff0000);
        style.heat[0] = 0x0000ff;
        for (const float pitch : {1.5F, -1.5F}) {
            std::vector<std::uint32_t> pixels(std::size_t{100} * 100);
            drawShape(mesh, swings, {.reach = 0}, {mesh, {0, pitch}, 100, 100}, style, 100, pixels);
            QCOMPARE(qBlue(pixels[5050]) > qRed(pixels[5050]), pitch > 0);
        }
    }
};

PAGEFIT_SUITE(ShapesTabTest);

} // namespace pagefit

#include "shapes_tab_test.moc"
