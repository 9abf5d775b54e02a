#include "compute/examples/bearing.h"
#include "compute/fit/fitter.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"

#include <atomic>
#include <random>

namespace pagefit {

/// Changing the fit by clicks, and stopping it.
class RefitTest : public QObject {
    Q_OBJECT

    struct Reading {
        std::atomic<bool> slow = false;
        std::atomic<std::size_t> slowPages = 0;
    };

    static constexpr std::size_t slowBatchPages = 3000;

    /// Pages that come from a disk which can be made to take minutes over them.
    static Batch slowBatch(const std::shared_ptr<Reading>& reading)
    {
        const auto pages = std::make_shared<const Batch>(simulateBearing(slowBatchPages).batch);
        Batch batch = describeBatch(pages->shape);
        batch.pagesPerRead = 10;
        batch.readPages = [pages, reading](PageRange range, std::span<Complex> a, std::span<Complex> b) {
            if (reading->slow) {
                reading->slowPages += range.count;
                QThread::msleep(200);
            }
            std::copy_n(&pages->a[range.first * pages->aPerPage()], a.size(), a.begin());
            std::copy_n(&pages->b[range.first * pages->bPerPage()], b.size(), b.begin());
        };
        return batch;
    }

private slots:
    void undoAndRedoCoverEveryChange()
    {
        WindowDriver user;
        user.open(simulateBearing(301).batch);
        std::vector<std::shared_ptr<const Solution>> steps;
        const auto record = [&] {
            user.settle();
            steps.push_back(user.document().solution());
        };
        record();
        user.clickCheckbox(16);
        record();
        QVERIFY(user.fit().options.excludedRows == std::set<std::size_t>{16});
        auto& plot = user.widget<Plot>("residuals");
        dragIn(plot, pixelIn(plot, 400, 10), pixelIn(plot, 800, 10), Qt::ShiftModifier);
        record();
        QVERIFY(std::abs(user.fit().options.band->low - 400) < 5);
        QVERIFY(std::abs(user.fit().options.band->high - 800) < 5);
        QVERIFY(user.statement("of 301 pages"));
        user.click("reject");
        record();
        QVERIFY(user.fit().options.outliers == OutlierMode::Reject);

        const auto isBackAt = [&](std::size_t step) {
            user.settle();
            return user.fit().options == steps[step]->fit->options && user.fit().x == steps[step]->fit->x;
        };
        for (const std::size_t step : {2, 1, 0}) {
            user.press(Qt::Key_Z, Qt::ControlModifier);
            QVERIFY(isBackAt(step));
        }
        QVERIFY(!user.widget<QCheckBox>("reject").isChecked());
        for (const std::size_t step : {1, 2, 3}) {
            user.press(Qt::Key_Y, Qt::ControlModifier);
            QVERIFY(isBackAt(step));
        }
    }

    void quickClickingNeverShowsAStaleResult()
    {
        WindowDriver user;
        user.open(simulateBearing(301).batch);
        Document& document = user.document();
        int stale = 0;
        connect(&document, &Document::solutionChanged, &document,
                [&] { stale += user.fit().options == document.analysis().options ? 0 : 1; });
        std::mt19937 random(5);
        for (int click = 0; click < 40; ++click) {
            user.clickCheckbox(random() % 8);
            // Some results are finished and queued, but not yet delivered, when the next click comes.
            QThread::msleep(random() % 30);
            if (random() % 3 == 0)
                QApplication::processEvents();
        }
        user.settle();
        QCOMPARE(stale, 0);
        const Fit fresh = Fitter(std::make_shared<Batch>(simulateBearing(301).batch), "cpu")
                              .fit(document.analysis().options);
        QVERIFY(user.fit().x == fresh.x);
        QCOMPARE(user.widget<Plot>("residuals").data()[2].values[9], 100 * fresh.relres[2 * 9]);
    }

    void theLastExperimentStaysIn()
    {
        Batch batch = makeBatch({1, 1, 1, 1});
        batch.a[0] = batch.b[0] = 2;
        WindowDriver user;
        user.open(std::move(batch));
        user.clickCheckbox(0);
        QVERIFY(user.document().isSolved());
        QVERIFY(user.label("readOut").contains("must stay"));
    }

    void cancelKeepsTheEarlierFitAndSaysSo()
    {
        const auto reading = std::make_shared<Reading>();
        WindowDriver user;
        user.open(slowBatch(reading));
        const auto earlier = user.document().solution();
        reading->slow = true;
        user.clickCheckbox(3);
        user.waitUntil([&] { return user.window.statusBar()->findChild<QWidget*>("Cancel")->isVisible(); });
        user.click("Cancel");
        user.settle();
        QVERIFY(user.document().solution() == earlier);
        QVERIFY(user.statement("did not finish"));
        QVERIFY(!user.widget("export").isEnabled());

        reading->slow = false;
        user.click("solve");
        user.settle();
        QVERIFY(user.fit().options.excludedRows.contains(3));
        QVERIFY(!user.statement("did not finish"));
    }

    void closingStopsAFit()
    {
        const auto reading = std::make_shared<Reading>();
        {
            WindowDriver user;
            user.open(slowBatch(reading), AfterOpening::Wait);
            reading->slow = true;
            user.click("solve");
            user.waitUntil([&] { return reading->slowPages > 0; });
            QVERIFY(user.window.close());
        }
        QVERIFY(reading->slowPages < slowBatchPages);
        QCOMPARE(reading.use_count(), 1);
    }
};

PAGEFIT_SUITE(RefitTest);

} // namespace pagefit

#include "refit_test.moc"
