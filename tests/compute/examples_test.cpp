#include "compute/base/parallel.h"
#include "compute/examples/bearing.h"
#include "compute/examples/random_pages.h"
#include "compute/findings/residuals.h"
#include "compute/fit/fitter.h"
#include "tests/support/suite.h"

namespace pagefit {
namespace {

double distanceFromTruth(const Example& example, const Fit& fit)
{
    double error = 0;
    double size = 0;
    for (std::size_t index = 0; index < fit.x.size(); ++index) {
        error += std::norm(fit.x[index] - example.trueX[index]);
        size += std::norm(example.trueX[index]);
    }
    return std::sqrt(error / size);
}

Fit fitExample(const Example& example, OutlierMode outliers = OutlierMode::Off)
{
    return Fitter(std::make_shared<Batch>(example.batch), "cpu").fit({.outliers = outliers});
}

} // namespace

class ExamplesTest : public QObject {
    Q_OBJECT
private slots:
    void dependOnTheSeedAndNotOnTheThreads()
    {
        const Shape shape{7, 3, 2, 500};
        BearingExample bearing;
        Example random;
        withThreads(1, [&] {
            bearing = simulateBearing(1000, 5);
            random = randomPages(shape, 5);
        });
        QVERIFY(simulateBearing(1000, 5).batch.b == bearing.batch.b);
        QVERIFY(randomPages(shape, 5).batch.b == random.batch.b);
        QVERIFY(simulateBearing(1000, 6).batch.b != bearing.batch.b);
        QVERIFY(randomPages(shape, 6).batch.b != random.batch.b);
    }

    void randomPagesFitTheirTrueX()
    {
        const Example example = randomPages({100, 3, 2, 200});
        // Noise of 0.05 over 100 rows.
        const double distance = distanceFromTruth(example, fitExample(example));
        QVERIFY2(distance > 0.004 && distance < 0.006, qPrintable(QString::number(distance)));
    }

    void bearingHasTheStatedResidual()
    {
        const Fit fit = fitExample(simulateBearing(1201));
        QVERIFY2(std::abs(fit.summary.relres.median - 0.075) < 0.003,
                 qPrintable(QString::number(fit.summary.relres.median)));
        QCOMPARE(fit.summary.counts.unexcited, 0U);
        QVERIFY(fit.summary.findings.empty());
    }

    void bearingFaultsAreWhereItSays()
    {
        const BearingExample example = simulateBearing(1201);
        const Fit marked = fitExample(example, OutlierMode::Mark);
        QCOMPARE(marked.summary.suspectRows, std::vector{example.badRow});
        QCOMPARE(example.spikes.size(), 8U);
        for (const Spike& spike : example.spikes)
            QCOMPARE(marked.outlier[spike.page * bearingShape.rows + spike.row], 1);
        QCOMPARE(example.batch.axis[example.humPages.front()], 50.0);
        QVERIFY(std::ranges::equal(marked.summary.finding(FindingKind::NoisyPages)->evidence.pages,
                                   example.humPages));
        QVERIFY(distanceFromTruth(example, fitExample(example, OutlierMode::Reject)) <
                0.95 * distanceFromTruth(example, marked));
    }

    void bearingTakesAnyPageCount()
    {
        for (const std::size_t pages : {1, 2, 7, 8, 9}) {
            const BearingExample example = simulateBearing(pages);
            QVERIFY(example.humPages.back() < pages);
            QCOMPARE(fitExample(example).summary.counts.ok, pages);
        }
    }
};

PAGEFIT_SUITE(ExamplesTest);

} // namespace pagefit

#include "examples_test.moc"
