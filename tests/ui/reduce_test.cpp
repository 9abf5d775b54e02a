#include "compute/examples/bearing.h"
#include "compute/examples/random_pages.h"
#include "compute/findings/page_values.h"
#include "compute/fit/fitter.h"
#include "compute/pages/narrow_pages.h"
#include "tests/support/suite.h"
#include "ui/reduce/reductions.h"

#include <random>

namespace pagefit {

class ReduceTest : public QObject {
    Q_OBJECT

    static constexpr std::size_t pageCount = 1500;

    /// Pages in a shuffled order along the axis.
    static std::shared_ptr<const PageAxis> shuffledAxis(std::mt19937& random)
    {
        Batch batch = describeBatch({1, 1, 1, pageCount});
        std::ranges::shuffle(batch.axis, random);
        return std::make_shared<PageAxis>(batch);
    }

    static PageStretch anyStretch(std::mt19937& random, std::size_t size)
    {
        const std::size_t first = random() % size;
        return {first, first + 1 + random() % (size - first)};
    }

private slots:
    void aTraceKeepsTheTrueExtremes()
    {
        std::mt19937 random(1);
        const auto axis = shuffledAxis(random);
        std::vector<double> values(pageCount);
        std::vector<std::uint8_t> excited(pageCount);
        std::ranges::generate(values, [&] { return random() % 9 == 0 ? std::nan("") : 1.0 * random(); });
        std::ranges::generate(excited, [&] { return random() % 2; });
        const Trace trace(
            axis, [&](std::size_t page) { return values[page]; }, excited);
        for (int trial = 0; trial < 300; ++trial) {
            const PageStretch pages = anyStretch(random, pageCount);
            Extent expected;
            for (std::size_t position = pages.first; position < pages.end; ++position)
                if (excited[axis->pageAt(position)] != 0)
                    expected.include(values[axis->pageAt(position)]);
            QVERIFY(trace.extent(Trace::Part::Excited, pages.first, pages.end) == expected);
        }
    }

    void aMapKeepsTheTrueMaxima()
    {
        constexpr std::size_t rows = 13;
        std::mt19937 random(2);
        const auto axis = shuffledAxis(random);
        std::vector<float> cells(pageCount * rows);
        std::vector<std::uint8_t> excited(pageCount);
        std::ranges::generate(cells, [&] { return random() % 9 == 0 ? NAN : static_cast<float>(random()); });
        std::ranges::generate(excited, [&] { return random() % 2; });
        const CellMap<float> map(axis, rows, cells, excited);
        for (int trial = 0; trial < 300; ++trial) {
            const PageStretch pages = anyStretch(random, pageCount);
            const PageStretch lines = anyStretch(random, rows);
            float expected = CellMap<float>::blank;
            for (std::size_t position = pages.first; position < pages.end; ++position)
                for (std::size_t row = lines.first; row < lines.end; ++row)
                    expected = std::fmax(expected, cells[axis->pageAt(position) * rows + row]);
            QCOMPARE(map.reduce({&pages, 1}, {&lines, 1}, PageCover::All).maxima.front(), expected);
        }
    }

    void aRoundPositionStaysWithinItsSlack()
    {
        const PageAxis axis(describeBatch({1, 1, 1, pageCount}));
        QCOMPARE(axis.roundPositionFrom(500, 540), 512U);
        std::mt19937 random(3);
        for (int trial = 0; trial < 3000; ++trial) {
            const double key = static_cast<double>(random() % 15'200) / 10 - 10;
            const double latest = key + static_cast<double>(random() % 300) / 10;
            const std::size_t position = axis.roundPositionFrom(key, latest);
            QVERIFY(axis.firstFrom(key) <= position && position <= axis.firstFrom(latest));
        }
    }

    void anAxisThatRepeatsGivesWayToPageNumbers()
    {
        Batch batch = describeBatch({1, 1, 1, 3});
        batch.axis = {5, 7, 5};
        const PageAxis axis(batch);
        QVERIFY(!axis.followsBatchAxis());
        QCOMPARE(axis.keyOf(2), 3.0);
    }

    void errorsAndResidualsMatchTheDefinition()
    {
        // Without the last row the fit is the mean, 2, and rms(b) is the root of 14/3.
        auto batch = std::make_shared<Batch>(makeBatch({4, 1, 1, 1}));
        std::ranges::fill(batch->a, Complex(0, 1));
        batch->b = {1, 2, 3, 50};
        const Fit fit = Fitter(batch, "cpu").fit({.excludedRows = {3}});
        const Reductions reduced(*batch, fit, std::make_shared<PageAxis>(*batch));
        QCOMPARE(reduced.errors().at(0, 0), std::sqrt(3.0F / 14));
        QVERIFY(std::isnan(reduced.errors().at(0, 3)));
        QCOMPARE(reduced.residuals[0].count(37, 38, PageCover::Excited), 1U);
        const PageValues values(*batch, fit, 0);
        QCOMPARE(values.residuals(0)[3].real(), 48.0);
        QCOMPARE(values.rmsResidual(0), std::sqrt(2.0 / 3));
    }

    void errorsFollowTheDefinitionInAnyTypeAndWithWeights()
    {
        std::mt19937 random(4);
        for (const Element element : {Element::Float32, Element::Complex64, Element::Complex128}) {
            const Shape shape{7 + random() % 20, 1 + random() % 3, 1 + random() % 3, 9};
            const auto batch = std::make_shared<Batch>(randomPages(shape, random()).batch);
            batch->b[2] = NAN;
            batch->weights.resize(shape.pages * shape.rows);
            std::ranges::generate(batch->weights, [&] { return 1 + random() % 5; });
            NarrowPages narrow(shape, {element, element});
            narrow.store(batch->a, batch->b);
            narrow.handTo(*batch);
            const Fit fit = Fitter(batch, "cpu").fit({.excludedRows = {2}});
            const Reductions reduced(*batch, fit, std::make_shared<PageAxis>(*batch));
            for (std::size_t page = 0; page < shape.pages; ++page) {
                const PageValues values(*batch, fit, page);
                std::vector<double> expected(shape.rows);
                for (std::size_t output = 0; output < shape.outputs; ++output) {
                    double mean = 0;
                    for (std::size_t row = 0; row < shape.rows; ++row)
                        if (row != 2)
                            mean += fit.weight(page, row) * std::norm(batch->measured(page, row, output)) /
                                    static_cast<double>(shape.rows - 1);
                    for (std::size_t row = 0; row < shape.rows; ++row)
                        expected[row] = std::max(expected[row],
                                                 std::abs(values.residuals(output)[row]) / std::sqrt(mean));
                }
                for (std::size_t row = 0; row < shape.rows; ++row) {
                    const float error = reduced.errors().at(page, row);
                    QVERIFY(row == 2 ? std::isnan(error) : std::abs(error / expected[row] - 1) < 1e-6);
                }
            }
        }
    }

    void aTraceInDecibelsPassesOverZeroInItsRange()
    {
        const auto axis = std::make_shared<PageAxis>(describeBatch({1, 1, 1, 20}));
        const auto magnitude = [](std::size_t page) { return page == 3 ? 0 : page == 19 ? 100.0 : 10.0; };
        const Trace trace(axis, magnitude, {}, Trace::Scale::Decibels);
        QCOMPARE(trace.at(19), 40.0);
        QVERIFY(trace.extent(Trace::Part::Excited, 0, 16) == (Extent{-HUGE_VAL, 20}));
        QVERIFY(trace.finiteExtent(Trace::Part::Excited) == (Extent{20, 40}));
    }

    void aSuspectExperimentDoesNotCrowdOutTheSpikes()
    {
        const BearingExample example = simulateBearing(301);
        const Fit fit = Fitter(std::make_shared<Batch>(example.batch), "cpu").fit({OutlierMode::Mark});
        const MarkedCells marked = markedCells(fit, 10);
        QCOMPARE(marked.count, fit.summary.counts.outliers);
        QCOMPARE(marked.worst.size(), 10 + example.spikes.size());
        for (const Spike spike : example.spikes)
            QCOMPARE(std::ranges::count(marked.worst, Cell{spike.page, spike.row}), 1);
    }
};

PAGEFIT_SUITE(ReduceTest);

} // namespace pagefit

#include "reduce_test.moc"
