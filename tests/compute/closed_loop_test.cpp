#include "compute/base/errors.h"
#include "compute/examples/noise.h"
#include "compute/examples/simulated_loop.h"
#include "compute/fit/closed_loop.h"
#include "compute/fit/fitter.h"
#include "compute/response/bands.h"
#include "tests/compute/estimated.h"
#include "tests/support/suite.h"

#include <algorithm>

namespace pagefit {
namespace {

constexpr Complex loopPlant{2, -1};

/// Pages of one input and one output, in which half of the disturbance comes back through the input.
Batch feedbackPages(std::size_t rows, std::size_t pages, double drive)
{
    Batch batch = makeBatch({rows, 1, 1, pages});
    batch.references = 1;
    batch.makeEstimator = makeClosedLoopEstimator;
    batch.z.resize(rows * pages);
    Noise noise(1, 0);
    for (std::size_t i = 0; i < batch.z.size(); ++i) {
        const Complex disturbance = noise.complexNormal();
        batch.z[i] = drive * noise.complexNormal();
        batch.a[i] = batch.z[i] - 0.5 * disturbance;
        batch.b[i] = loopPlant * batch.a[i] + disturbance;
    }
    return batch;
}

Fit fitLoopPages(Batch batch, const FitOptions& options = {})
{
    return Fitter(std::make_shared<const Batch>(std::move(batch)), "cpu").fit(options);
}

bool warnsOfWeakReference(const Fit& fit)
{
    return fit.summary.finding(FindingKind::WeakReference) != nullptr;
}

} // namespace

class ClosedLoopTest : public QObject {
    Q_OBJECT
private slots:
    void matchesTheDefinitionWithoutExcludedRows()
    {
        constexpr std::size_t rows = 12;
        Batch batch = feedbackPages(rows, 1, 1);
        batch.z[0] = NAN;
        const Fit fit = fitLoopPages(batch, {.excludedRows = {0}});
        const auto dot = [](const Buffer<Complex>& left, const Buffer<Complex>& right) {
            Complex sum;
            for (std::size_t row = 1; row < rows; ++row)
                sum += std::conj(left[row]) * right[row];
            return sum;
        };
        const Complex x = dot(batch.z, batch.b) / dot(batch.z, batch.a);
        Buffer<Complex> residual(rows);
        for (std::size_t row = 0; row < rows; ++row)
            residual[row] = batch.b[row] - batch.a[row] * x;
        const double left = dot(residual, residual).real();
        const double explained = std::norm(dot(batch.z, batch.a)) / dot(batch.z, batch.z).real();
        QCOMPARE(fit.status[0], PageStatus::Ok);
        QVERIFY(std::abs(fit.x[0] - x) < 1e-13);
        QCOMPARE(fit.relres[0], std::sqrt(left / dot(batch.b, batch.b).real()));
        QCOMPARE(fit.standardError[0], std::sqrt(left / (rows - 2) / explained));
    }

    void aNonFiniteReferenceSpoilsOnlyItsPage()
    {
        Batch batch = feedbackPages(12, 3, 1);
        batch.z[12] = NAN;
        const Fit fit = fitLoopPages(batch);
        QCOMPARE(fit.status[1], PageStatus::NonFinite);
        QCOMPARE(fit.summary.counts.ok, 2U);
    }

    void bandsCoverTheTruthOrAWarningSaysWhyNot()
    {
        const Fit fit = fitLoopPages(feedbackPages(60, 4000, 1));
        const Buffer<double> radii = confidenceRadii(fit);
        double covered = 0;
        for (std::size_t page = 0; page < fit.shape.pages; ++page)
            covered += std::abs(fit.x[page] - loopPlant) <= radii[page] ? 1 : 0;
        qInfo("covered %.1f%%", covered / 40);
        QVERIFY(covered >= 0.93 * 4000 && covered <= 0.97 * 4000);
        QVERIFY(!warnsOfWeakReference(fit));
        QVERIFY(warnsOfWeakReference(fitLoopPages(feedbackPages(60, 200, 0.2))));
    }

    void rejectingAnOutlierRedoesBothStages()
    {
        Batch batch = feedbackPages(40, 1, 3);
        batch.a[7] += 100;
        const Fit rejecting = fitLoopPages(batch, {.outliers = OutlierMode::Reject});
        const Fit excluding = fitLoopPages(batch, {.excludedRows = {7}});
        QCOMPARE(rejecting.summary.counts.outliers, 1U);
        QVERIFY(std::abs(rejecting.x[0] - excluding.x[0]) < 1e-13);
        QCOMPARE(rejecting.standardError[0], excluding.standardError[0]);
    }

    void refusesFewerReferencesThanInputs()
    {
        Recording recording = SimulatedLoop{.samples = 1024}.record();
        recording.references.pop_back();
        QVERIFY_THROWS_EXCEPTION(InputError, fitLoopPages(estimated(recording, {}).batch));
    }

    void convergesWhereThePlainEstimateDoesNot()
    {
        static constexpr std::size_t length = 4096;
        // Below 40 Hz, where the controller answers the disturbance most.
        const auto errors = [](std::size_t segments) {
            const SimulatedLoop loop{.samples = segments * length};
            Recording recording = loop.record();
            const auto errorOf = [&](const Fit& fit) {
                double sum = 0;
                for (std::size_t line = 2; line < 40; ++line) {
                    const Complex truth = loop.trueResponse({{line * SimulatedLoop::rate / length}})[0];
                    sum += std::norm(fit.x[fit.entry(line, 0, 0)] / truth - 1.0);
                }
                return std::sqrt(sum / 38);
            };
            const double closedLoop = errorOf(fitLoopPages(estimated(recording, {length}).batch));
            recording.references.clear();
            return std::pair(closedLoop, errorOf(fitLoopPages(estimated(recording, {length}).batch)));
        };
        const auto [shortClosed, shortPlain] = errors(25);
        const auto [longClosed, longPlain] = errors(400);
        qInfo("closed loop %.3f to %.3f, plain %.3f to %.3f", shortClosed, longClosed, shortPlain, longPlain);
        QVERIFY(longClosed < shortClosed / 3 && longClosed < 0.04);
        QVERIFY(longPlain > 0.75 * shortPlain && longPlain > 0.15);
    }
};

PAGEFIT_SUITE(ClosedLoopTest);

} // namespace pagefit

#include "closed_loop_test.moc"
