#include "compute/examples/bearing.h"
#include "compute/examples/random_pages.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/outliers/outlier_model.h"
#include "ui/style/text.h"

#include <QAbstractItemModelTester>

namespace pagefit {

/// Looking at a fit: zoom, selection, read-outs and what reaches the screen.
class PlotsTest : public QObject {
    Q_OBJECT

    /// The most that a pixel near a place differs from the background, from 0 to 255.
    static int inkNear(const QImage& picture, QPoint place)
    {
        int ink = 0;
        for (int x = -2; x <= 2; ++x)
            for (int y = -1; y <= 1; ++y)
                ink = std::max(ink, 255 - qGray(picture.pixel(place + QPoint(x, y))));
        return ink;
    }

private slots:
    void noSpikeVanishesWhenZoomedOut()
    {
        Batch batch = makeBatch({4, 1, 1, 60'001});
        std::ranges::fill(batch.a, 1);
        for (std::size_t cell = 0; cell < batch.b.size(); ++cell)
            batch.b[cell] = cell % 2 == 0 ? 1.01 : 0.99;
        std::vector<std::size_t> spikes;
        for (std::size_t page = 1234; page < batch.shape.pages; page += 2999) {
            spikes.push_back(page);
            batch.b[4 * page + 2] = 3;
        }
        WindowDriver user;
        user.open(std::move(batch));
        user.view().selectPage(0);
        auto& lines = user.widget<Plot>("residuals");
        auto& map = user.widget<Plot>("error_map");
        const QImage linePicture = lines.grab().toImage();
        const QImage mapPicture = map.grab().toImage();
        for (const std::size_t page : spikes) {
            const auto key = static_cast<double>(page + 1);
            QVERIFY(inkNear(linePicture, pixelIn(lines, key, 90 * user.fit().relres[page])) > 100);
            QVERIFY(inkNear(linePicture, pixelIn(lines, key + 1000, 90 * user.fit().relres[page])) < 60);
            QVERIFY(inkNear(mapPicture, pixelIn(map, key, 3)) > 180);
            QVERIFY(inkNear(mapPicture, pixelIn(map, key + 1000, 3)) < 60);
        }
        QTest::mouseClick(&lines, Qt::LeftButton, {}, pixelIn(lines, 1235, 100 * user.fit().relres[1234]));
        QCOMPARE(user.label("pageTitle"), "Page 1,235");
    }

    void zoomAndPanAreLinked()
    {
        WindowDriver user;
        user.open(simulateBearing(301).batch);
        auto& lines = user.widget<Plot>("residuals");
        auto& map = user.widget<Plot>("error_map");
        const QCPRange whole = map.xAxis->range();
        dragIn(lines, pixelIn(lines, 300, 10), pixelIn(lines, 500, 10));
        QVERIFY(std::abs(map.xAxis->range().lower - 300) < 4 && std::abs(map.xAxis->range().upper - 500) < 4);
        dragIn(map, pixelIn(map, 450, 30), pixelIn(map, 350, 30), Qt::ControlModifier);
        QVERIFY(std::abs(lines.xAxis->range().lower - 400) < 5);

        const double width = lines.xAxis->range().size();
        const QPoint middle = map.axisRect()->center();
        QWheelEvent wheel(middle, map.mapToGlobal(middle), {}, {0, 120}, {}, {}, Qt::NoScrollPhase, false);
        QApplication::sendEvent(&map, &wheel);
        QCOMPARE(lines.xAxis->range().size(), 0.8 * width);
        user.press(Qt::Key_R);
        QVERIFY(lines.xAxis->range() == whole);
        user.press(Qt::Key_L);
        QCOMPARE(map.xAxis->scaleType(), QCPAxis::stLogarithmic);
    }

    void everyViewSharesTheSelection()
    {
        const BearingExample truth = simulateBearing(301);
        const Spike spike = truth.spikes[3];
        WindowDriver user;
        user.open(truth.batch);
        auto& map = user.widget<Plot>("error_map");
        QTest::mouseClick(&map, Qt::LeftButton, {},
                          pixelIn(map, truth.batch.axis[spike.page], static_cast<double>(spike.row) + 1));
        user.clickTab("Outliers");
        QCOMPARE(user.label("pageTitle"), pageText(truth.batch, spike.page));
        QCOMPARE(user.widget<QTableView>("experiments").currentIndex().row(), spike.row);
        QCOMPARE(user.widget<QTableView>("outliers").currentIndex().data().toString(),
                 countText(spike.page + 1));
        const QAbstractItemModel& answer = *user.widget<QTableView>("answer").model();
        QCOMPARE(answer.index(0, 0).data().toString(), "current x ←");
        QCOMPARE(answer.index(2, 0).data().toString(), "displacement y");
        QCOMPARE(answer.index(2, 1).data().toString(),
                 complexText(user.fit().x[user.fit().entry(spike.page, 1, 0)], 3));

        auto& plane = user.widget<Plot>("page_residuals");
        const std::vector<PlotColumn> residuals = plane.data();
        hoverIn(plane, pixelIn(plane, residuals[3].values[spike.row], residuals[4].values[spike.row]));
        QVERIFY(user.label("readOut").startsWith(rowText(truth.batch, spike.row) + ", an outlier"));

        user.press(Qt::Key_N);
        QVERIFY(user.view().page() == truth.spikes[4].page && user.view().row() == truth.spikes[4].row);
        user.press(Qt::Key_Right);
        QCOMPARE(user.label("pageTitle"), pageText(truth.batch, truth.spikes[4].page + 1));
    }

    void theOutlierListSortsAndJumps()
    {
        const BearingExample truth = simulateBearing(301);
        WindowDriver user;
        user.open(truth.batch);
        user.clickTab("Outliers");
        user.click("isolatedOnly");
        auto& list = user.widget<QTableView>("outliers");
        QHeaderView& header = *list.horizontalHeader();
        QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
                          {header.sectionViewportPosition(OutlierModel::PageColumn) + 30, 8});
        QCOMPARE(list.model()->rowCount(), truth.spikes.size());
        QTest::mouseClick(list.viewport(), Qt::LeftButton, {},
                          list.visualRect(list.model()->index(1, 0)).center());
        QVERIFY(user.view().page() == truth.spikes[1].page && user.view().row() == truth.spikes[1].row);
    }

    void showsAnyShape_data()
    {
        QTest::addColumn<QList<int>>("sizes");
        QTest::addColumn<double>("scale");
        QTest::newRow("one number") << QList{1, 1, 1, 1} << 1.0;
        QTest::newRow("square") << QList{3, 3, 1, 2} << 1.0;
        QTest::newRow("wide") << QList{2, 5, 2, 9} << 1.0;
        QTest::newRow("many outputs") << QList{12, 2, 20, 40} << 1.0;
        QTest::newRow("many experiments") << QList{20'000, 1, 1, 3} << 1.0;
        QTest::newRow("tiny values") << QList{12, 2, 2, 40} << 1e-300;
        QTest::newRow("huge values") << QList{12, 2, 2, 40} << 1e300;
        QTest::newRow("zeros") << QList{12, 2, 2, 40} << 0.0;
        QTest::newRow("NaN") << QList{12, 2, 2, 40} << std::nan("");
    }

    void showsAnyShape()
    {
        QFETCH(QList<int>, sizes);
        QFETCH(double, scale);
        const auto size = [&](int index) { return static_cast<std::size_t>(sizes[index]); };
        Batch batch = randomPages({size(0), size(1), size(2), size(3)}, 1).batch;
        for (Complex& value : batch.b)
            value *= scale;
        WindowDriver user;
        for (const char* table : {"outliers", "answer"})
            new QAbstractItemModelTester(user.window.findChild<QTableView*>(table)->model(), &user.window);
        user.open(simulateBearing(40).batch);
        user.open(std::move(batch));
        QVERIFY(user.document().isSolved());
        for (const char* tab : {"Outliers", "Residuals"}) {
            user.clickTab(tab);
            for (const Qt::Key key : {Qt::Key_L, Qt::Key_N, Qt::Key_Right})
                user.press(key);
            for (Plot* plot : user.window.plots()) {
                if (!plot->isVisible() || !plot->hasData())
                    continue;
                plot->replot();
                hoverIn(*plot, plot->axisRect()->center());
                QVERIFY2(!user.label("readOut").isEmpty(), qPrintable(plot->fileStem()));
                QTest::mouseClick(plot, Qt::LeftButton, {}, plot->axisRect()->center());
                QVERIFY(!plot->data().empty());
            }
        }
        QCOMPARE(user.window.size(), QSize(1366, 730));
    }
};

PAGEFIT_SUITE(PlotsTest);

} // namespace pagefit

#include "plots_test.moc"
