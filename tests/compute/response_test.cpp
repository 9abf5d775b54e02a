#include "compute/base/errors.h"
#include "compute/examples/noise.h"
#include "compute/fit/fitter.h"
#include "compute/response/bands.h"
#include "compute/response/differences.h"
#include "compute/response/loop.h"
#include "compute/response/units.h"
#include "tests/compute/estimated.h"
#include "tests/support/suite.h"

#include <algorithm>
#include <numbers>

namespace pagefit {
namespace {

Response responseAlong(double step, std::size_t lines, double noise, std::uint64_t seed, const auto& valueAt)
{
    Noise random(seed, 0);
    std::vector<double> hertz;
    std::vector<Complex> x;
    for (std::size_t line = 1; line <= lines; ++line) {
        hertz.push_back(step * static_cast<double>(line));
        x.push_back(valueAt(Complex(0, hertz.back())) + noise * random.complexNormal());
    }
    return makeResponse(hertz, 1, 1, x, std::vector(noise > 0 ? lines : 0, noise));
}

bool isWithin(double value, double expected, double tolerance)
{
    return std::abs(value - expected) <= tolerance;
}

/// B = A X for X = [2 i; 1 -1], with noise on both sides.
std::shared_ptr<const Batch> pagesWithNoisyInputs(double onInputs, double onOutputs)
{
    constexpr std::size_t rows = 100;
    Batch batch = makeBatch({rows, 2, 2, 300});
    Noise noise(1, 0);
    for (std::size_t page = 0; page < batch.shape.pages; ++page)
        for (std::size_t at = 2 * rows * page; at < 2 * rows * page + rows; ++at) {
            const Complex first = noise.complexNormal();
            const Complex second = noise.complexNormal();
            batch.a[at] = first + onInputs * noise.complexNormal();
            batch.a[at + rows] = second + onInputs * noise.complexNormal();
            batch.b[at] = 2.0 * first + second + std::sqrt(5) * onOutputs * noise.complexNormal();
            batch.b[at + rows] =
                Complex(0, 1) * first - second + std::sqrt(2) * onOutputs * noise.complexNormal();
        }
    return std::make_shared<const Batch>(std::move(batch));
}

Complex meanFirstEntry(const Fit& fit)
{
    Complex sum = 0;
    for (std::size_t page = 0; page < fit.shape.pages; ++page)
        sum += fit.x[fit.entry(page, 0, 0)];
    return sum / static_cast<double>(fit.shape.pages);
}

} // namespace

class ResponseTest : public QObject {
    Q_OBJECT
private slots:
    void h2IsRightForNoiseOnTheInputs()
    {
        Fitter fitter(pagesWithNoisyInputs(0.3, 0), "cpu");
        QVERIFY(std::abs(meanFirstEntry(fitter.fit()) - 2 / 1.09) < 0.02);
        const Fit fit = fitter.fit({.estimator = ResponseEstimator::H2});
        QVERIFY(std::abs(meanFirstEntry(fit) - 2.0) < 0.02);
        const std::array<Complex, 4> truth{2, 1, Complex(0, 1), -1};
        const Buffer<double> radii = confidenceRadii(fit);
        double covered = 0;
        for (std::size_t index = 0; index < radii.size(); ++index)
            covered += std::abs(fit.x[index] - truth.at(index % 4)) <= radii[index] ? 1 : 0;
        QVERIFY(isWithin(covered / static_cast<double>(radii.size()), 0.95, 0.02));
    }

    void hvIsRightForLikeNoiseOnBothSidesAndHasNoBands()
    {
        const Fit fit =
            Fitter(pagesWithNoisyInputs(0.3, 0.3), "cpu").fit({.estimator = ResponseEstimator::Hv});
        QVERIFY(std::abs(meanFirstEntry(fit) - 2.0) < 0.02);
        QVERIFY(std::isnan(fit.standardError[0]) && fit.summary.finding(FindingKind::NoBands) != nullptr);
    }

    void h2LeavesOutExcludedRowsAndOwnsUpToDependentOutputs()
    {
        Batch batch = *pagesWithNoisyInputs(0, 0);
        batch.a[3] = 1e3;
        std::copy_n(&batch.b[200], 100, &batch.b[300]);
        const Fit fit = Fitter(std::make_shared<const Batch>(std::move(batch)), "cpu")
                            .fit({.excludedRows = {3}, .estimator = ResponseEstimator::H2});
        QVERIFY(std::abs(fit.x[0] - 2.0) < 1e-12 && std::isnan(fit.x[4].real()));
        const Finding* undefined = fit.summary.finding(FindingKind::EstimatorUndefined);
        QVERIFY(undefined != nullptr && undefined->evidence.pages == std::vector<std::size_t>{1});
    }

    void marginsOfAThirdOrderLoop_data()
    {
        QTest::addColumn<double>("noise");
        QTest::addColumn<double>("tolerance");
        QTest::newRow("exact") << 0.0 << 0.001;
        QTest::newRow("noisy") << 0.05 << 0.04;
    }
    void marginsOfAThirdOrderLoop()
    {
        QFETCH(double, noise);
        QFETCH(double, tolerance);
        // L = √8 / (1 + s / 100)³ has a gain of 1 at 100, with a lag of 135°, and is -√8 / 8 at 100 √3.
        const auto sensitivity = [](Complex s) {
            return 1.0 / (1.0 + std::sqrt(8) / std::pow(1.0 + s / 100.0, 3));
        };
        const std::optional<Loop> loop = loopOf(responseAlong(0.37, 3000, noise, 1, sensitivity));
        QVERIFY(loop && loop->axes.size() == 1);
        const LoopAxis& axis = loop->axes.front();
        QVERIFY(axis.phaseMargin && axis.gainMargin && !axis.lowGainMargin && axis.returnsToOne &&
                !axis.peakAtEdge);
        QVERIFY(isWithin(axis.phaseMargin->value / 45, 1, tolerance) &&
                isWithin(axis.phaseMargin->hertz / 100, 1, tolerance));
        QVERIFY(isWithin(axis.gainMargin->value / toDecibels(std::sqrt(8)), 1, tolerance));
        QVERIFY(isWithin(axis.gainMargin->hertz / (100 * std::sqrt(3)), 1, tolerance));
        double peak = 0;
        for (int hertz = 50; hertz < 300; ++hertz)
            peak = std::max(peak, std::abs(sensitivity({0, static_cast<double>(hertz)})));
        QVERIFY(isWithin(axis.peak.value / peak, 1, tolerance / 2));
    }

    void anUnstablePlantNeedsALeastGain()
    {
        const auto sensitivity = [](Complex s) { return 1.0 / (1.0 + 4.0 / (s / 50.0 - 1.0)); };
        const LoopAxis axis = loopOf(responseAlong(0.5, 3000, 0, 1, sensitivity)).value_or(Loop()).axes.at(0);
        QVERIFY(axis.lowGainMargin && isWithin(axis.lowGainMargin->value, toDecibels(4), 0.01) &&
                !axis.gainMargin);
        QVERIFY(axis.phaseMargin &&
                isWithin(axis.phaseMargin->value, std::acos(0.25) * 180 / std::numbers::pi, 0.01));
    }

    void theLowestLineAloneSetsNoMargin()
    {
        const auto unstable = [](Complex s) { return 1.0 / (1.0 + 4.0 / (s / 50.0 - 1.0)); };
        const auto freeMass = [](Complex s) { return 1.0 / (1.0 + (1.0 + s / 30.0) * 2500.0 / (s * s)); };
        constexpr int trials = 40;
        double squares = 0;
        double scores = 0;
        for (int seed = 1; seed <= trials; ++seed) {
            const auto marginOf = [&](const auto& sensitivity) {
                return loopOf(responseAlong(0.5, 1500, 0.05, seed, sensitivity))
                    .value_or(Loop())
                    .axes.at(0)
                    .lowGainMargin;
            };
            QVERIFY(!marginOf(freeMass));
            const LoopFigure margin = marginOf(unstable).value_or(LoopFigure());
            squares += std::pow(margin.value - toDecibels(4), 2);
            scores += std::pow((margin.value - toDecibels(4)) / margin.error, 2);
        }
        // The lowest line alone is off by 0.7 dB.
        QVERIFY(std::sqrt(squares / trials) < 0.3);
        QVERIFY(std::sqrt(scores / trials) < 1.5);
    }

    void noiseAloneMakesNoMargins()
    {
        const LoopAxis axis =
            loopOf(responseAlong(1, 3000, 0.05, 1, [](Complex /*s*/) { return Complex(1); }))
                .value_or(Loop())
                .axes.at(0);
        QVERIFY(!axis.phaseMargin && !axis.gainMargin && !axis.lowGainMargin && axis.peak.value < 1.1);
    }

    void aRecordedLoopGivesItsMargins_data()
    {
        QTest::addColumn<QString>("method");
        QTest::newRow("segments") << "segments";
        QTest::newRow("local") << "local";
    }
    void aRecordedLoopGivesItsMargins()
    {
        QFETCH(QString, method);
        // L = 0.5 / (z - 1) is -0.25 at half the rate, and has a phase margin of acos(0.25).
        Recording recording{
            .rate = 1000, .samples = 16384, .inputs = {{}}, .outputs = {{}}, .references = {{}}};
        Noise noise(1, 0);
        double state = 0;
        for (std::size_t sample = 0; sample < recording.samples; ++sample) {
            const double sensed = state + 0.02 * noise.normal();
            const double injected = noise.normal();
            recording.references[0].samples.own().push_back(injected);
            recording.inputs[0].samples.own().push_back(injected - 0.5 * sensed);
            recording.outputs[0].samples.own().push_back(sensed);
            state += injected - 0.5 * sensed;
        }
        const auto batch =
            std::make_shared<const Batch>(estimated(recording, {.method = method.toStdString()}).batch);
        const Response response = responseOf(*batch, std::make_shared<const Fit>(Fitter(batch, "cpu").fit()));
        const LoopAxis axis = loopOf(*response.sensitivity).value_or(Loop()).axes.at(0);
        QVERIFY(axis.phaseMargin && isWithin(axis.phaseMargin->value, 75.52, 1) &&
                isWithin(axis.peak.value, 4.0 / 3, 0.02));
    }

    void theInverseOfAResponseAndItsBands()
    {
        const Response inverse =
            inverseOf(makeResponse({1, 2}, 2, 2, std::vector<Complex>{2, 0, Complex(0, 1e9), 4e9, 1, 2, 2, 4},
                                   std::vector<double>{0.02, 0, 0, 0, 0, 0, 0, 0}));
        QVERIFY(std::abs(inverse.x[0] - 0.5) < 1e-15 && std::abs(inverse.x[2] - Complex(0, -0.125)) < 1e-15);
        QVERIFY(isWithin(inverse.standardError[0], 0.005, 1e-15) &&
                isWithin(inverse.standardError[2], 0.00125, 1e-15));
        QVERIFY(inverse.usable[0] == 1 && inverse.usable[1] == 0);
        QVERIFY_THROWS_EXCEPTION(
            InputError, std::ignore = inverseOf(makeResponse({1}, 1, 2, std::vector<Complex>{1, 1})));
    }

    void unitsConvertHoweverTheyAreSpelt()
    {
        for (const auto& [from, to, factor] :
             std::initializer_list<std::tuple<const char*, const char*, double>>{
                 {"µm", "mm", 1e-3},
                 {"um", "μm", 1},
                 {"g", "m/s²", 9.80665},
                 {"m s^-2", "m/s/s", 1},
                 {"mg", "mm/s2", 9.80665},
                 {"(m/s^2)/N", "1/kg", 1},
                 {"mV/A", "Ω", 1e-3},
                 {"kN·m", "Nm", 1e3},
                 {"mil", "in", 1e-3},
                 {"counts/ms", "counts/s", 1e3}})
            QVERIFY2(isWithin(conversion(from, to).value_or(0) / factor, 1, 1e-12), from);
        for (const auto& [from, to] : {std::pair{"m", "m/s"}, {"V", "dBV"}, {"N", "Nm"}, {"counts", "V"}})
            QVERIFY2(!conversion(from, to), from);
    }

    void comparesByNameAndUnitAndListsTheRest()
    {
        const auto flat = [](std::vector<Channel> outputs, const std::vector<Complex>& line) {
            std::vector<Complex> x = line;
            x.insert(x.end(), line.begin(), line.end());
            Response response = makeResponse({1, 2}, 1, line.size(), x, std::vector(x.size(), 1e-6));
            response.outputs = std::move(outputs);
            return response;
        };
        const Response first =
            flat({{"x", "µm"}, {"y", "µm"}, {"gap", "µm"}, {"v", "V"}, {"old"}}, {1000, 5, 1, 1, 1});
        Paired paired = pairWith(
            first, flat({{"v", "A"}, {"y", "mm"}, {"new"}, {"gap", "µm"}, {"x", "mm"}}, {1, 5, 1, NAN, 1}));
        const std::vector<Difference> found = differencesBetween(first, paired);
        QVERIFY(found.size() == 1 && found[0].output == 1 && isWithin(found[0].share, 999, 1e-9));
        std::set<std::optional<std::size_t>> skipped;
        for (const NotCompared& entry : paired.notCompared)
            skipped.insert(entry.output);
        QVERIFY(skipped == (std::set<std::optional<std::size_t>>{std::nullopt, 2, 3, 4}));
        QVERIFY_THROWS_EXCEPTION(InputError,
                                 std::ignore = pairWith(flat({{"x", "V"}}, {1}), flat({{"x", "m"}}, {1})));
    }

    void aShiftedPeakDiffersAndNoiseDoesNot()
    {
        const auto measured = [](double peak, double step, std::uint64_t seed) {
            return responseAlong(step, static_cast<std::size_t>(400 / step), 0.05, seed, [peak](Complex s) {
                return peak * peak / (s * s + 0.02 * peak * s + peak * peak);
            });
        };
        const auto differences = [](const Response& first, const Response& second) {
            Paired paired = pairWith(first, second);
            return differencesBetween(first, paired);
        };
        for (std::uint64_t seed = 0; seed < 20; ++seed)
            QVERIFY(
                differences(measured(120, 0.5, seed), measured(120, seed % 2 == 0 ? 0.5 : 0.37, 100 + seed))
                    .empty());
        const std::vector<Difference> found = differences(measured(120, 0.37, 1), measured(120.2, 0.5, 2));
        QCOMPARE(found.size(), 1U);
        QVERIFY(found[0].band.low > 90 && found[0].band.high < 150 && isWithin(found[0].worstHertz, 120, 6));
    }
};

PAGEFIT_SUITE(ResponseTest);

} // namespace pagefit

#include "response_test.moc"
