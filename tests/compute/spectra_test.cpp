#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/estimate/segmentation.h"
#include "compute/estimate/window.h"
#include "compute/examples/noise.h"
#include "compute/examples/simulated_loop.h"
#include "compute/fit/fitter.h"
#include "compute/response/bands.h"
#include "tests/compute/estimated.h"
#include "tests/support/suite.h"

#include <numbers>
#include <numeric>

namespace pagefit {
namespace {

constexpr SpectrumSettings plainCut(std::size_t segment)
{
    return {segment, 0.0, Window::None, Detrend::None};
}

TimeSeries whiteSeries(std::size_t samples, std::uint64_t seed)
{
    Noise noise(seed, 0);
    TimeSeries series{.samples = Buffer<double>(samples)};
    std::ranges::generate(series.samples, [&] { return noise.normal(); });
    return series;
}

Fit fitRecording(const Recording& recording, const SpectrumSettings& settings)
{
    const auto batch = std::make_shared<const Batch>(estimated(recording, settings).batch);
    return Fitter(batch, "cpu").fit({.band = Band{0, recording.rate}});
}

ResponseEntry onlyEntryOf(const Fit& fit)
{
    std::vector<std::size_t> order(fit.shape.pages);
    std::iota(order.begin(), order.end(), 0);
    return responseEntry({fit.x.begin(), fit.x.end()}, {}, fit.excited, order);
}

/// Noise that repeats every `period` samples in each run, and the same `delay` samples later.
Recording delayedRecording(std::size_t period, std::size_t delay)
{
    constexpr std::size_t runs = 6;
    Recording recording{
        .rate = 1000, .samples = period, .runs = runs, .inputs = {whiteSeries(runs * period, 1)}};
    recording.outputs = recording.inputs;
    for (std::size_t i = 0; i < runs * period; ++i)
        recording.outputs[0].samples[i] =
            recording.inputs[0].samples[i / period * period + (i + period - delay) % period];
    return recording;
}

} // namespace

class SpectraTest : public QObject {
    Q_OBJECT
private slots:
    void delayGivesNegativePhase()
    {
        const Fit fit = fitRecording(delayedRecording(8, 1), plainCut(8));
        QVERIFY(std::abs(fit.x[1] - std::polar(1.0, -std::numbers::pi / 4)) < 1e-12);
        QCOMPARE(onlyEntryOf(fit).phase[1], -45.0);
    }

    void phaseUnwrapsOverExcitedPagesOnly()
    {
        Fit fit = fitRecording(delayedRecording(256, 8), plainCut(256));
        // Three unexcited pages that go once round would add a turn to all that follow.
        for (const std::size_t page : {40, 41, 42}) {
            fit.excited[page] = 0;
            fit.x[page] = 1e6 * fit.x[39] * std::polar(1.0, 1.6 * static_cast<double>(page - 39));
        }
        fit.x[70] *= 2;
        const ResponseEntry entry = onlyEntryOf(fit);
        QCOMPARE(entry.phase[128], -4 * 360.0);
        QCOMPARE(entry.peak.value_or(0), 70U);
        QVERIFY(!entry.peakAtEdge);
        std::fill(fit.excited.begin() + 71, fit.excited.end(), 0);
        QVERIFY(onlyEntryOf(fit).peakAtEdge);
        fit.x[0] = -1;
        QCOMPARE(onlyEntryOf(fit).phase[0], -180.0);
    }

    void noiseAddsNoTurnsToThePhase()
    {
        // Two turns of a delay, and then only noise.
        Noise noise(1, 0);
        std::vector<Complex> values;
        std::vector<std::size_t> order;
        for (std::size_t line = 0; line < 3000; ++line) {
            const double turn = -0.04 * std::numbers::pi * static_cast<double>(line);
            values.push_back(0.01 * noise.complexNormal() + (line <= 100 ? std::polar(1.0, turn) : 0));
            order.push_back(line);
        }
        const std::vector<std::uint8_t> excited(values.size(), 1);
        for (const std::vector<double>& radii : {std::vector<double>(values.size(), 0.0173), {}}) {
            const std::vector<double> phase = responseEntry(values, radii, excited, order).phase;
            QVERIFY(std::abs(phase[100] + 720) < 5);
            QVERIFY(std::ranges::min(phase) > -720 - 540 && std::ranges::max(phase) < 5);
        }
    }

    void matchesTheDefinition_data()
    {
        QTest::addColumn<int>("length");
        QTest::addColumn<int>("window");
        QTest::newRow("even, Hann") << 16 << static_cast<int>(Window::Hann);
        QTest::newRow("prime, flat top") << 13 << static_cast<int>(Window::FlatTop);
        QTest::newRow("exponential") << 10 << static_cast<int>(Window::Exponential);
    }

    void matchesTheDefinition()
    {
        QFETCH(int, length);
        QFETCH(int, window);
        const SpectrumSettings settings{static_cast<std::size_t>(length), 0.5, static_cast<Window>(window),
                                        Detrend::None};
        const Recording recording{50,
                                  301,
                                  2,
                                  10,
                                  {whiteSeries(602, 1), whiteSeries(602, 2)},
                                  {whiteSeries(602, 3)},
                                  {whiteSeries(602, 4)}};
        const Batch batch = estimated(recording, settings).batch;
        const std::vector<double> weights = windowValues(*settings.window, length);
        const std::size_t hop = length - length / 2;
        const std::size_t perRun = (301 - length) / hop + 1;
        QCOMPARE(batch.shape, (Shape{2 * perRun, 2, 1, length / 2U + 1}));
        QCOMPARE(batch.axis[3], 150.0 / length);
        QCOMPARE(batch.rowOrigins[perRun + 1].run, 1U);
        QCOMPARE(batch.rowOrigins[perRun + 1].endSeconds, 10 + (hop + length) / 50.0);
        for (std::size_t row = 0; row < batch.shape.rows; ++row) {
            for (std::size_t page = 0; page < batch.shape.pages; ++page) {
                const auto line = [&](const TimeSeries& series) {
                    Complex sum;
                    for (int i = 0; i < length; ++i)
                        sum += series.samples[row / perRun * 301 + row % perRun * hop + i] * weights[i] *
                               std::polar(1.0, -2 * std::numbers::pi * i * page / length);
                    return sum;
                };
                QVERIFY(std::abs(batch.input(page, row, 1) - line(recording.inputs[1])) < 1e-12);
                QVERIFY(std::abs(batch.measured(page, row, 0) - line(recording.outputs[0])) < 1e-12);
                QVERIFY(std::abs(batch.z[page * batch.shape.rows + row] - line(recording.references[0])) <
                        1e-12);
            }
        }
    }

    void windowsArePeriodic()
    {
        const std::vector<double> hann = windowValues(Window::Hann, 64);
        QCOMPARE(hann[0], 0.0);
        QCOMPARE(hann[16], 0.5);
        QCOMPARE(hann[32], 1.0);
        QVERIFY(std::abs(windowValues(Window::FlatTop, 64)[32] - 1) < 1e-8);
        QCOMPARE(windowValues(Window::Exponential, 64)[32], 0.1);
        QCOMPARE(overlapWidening(hann, 32, 10), std::sqrt(1 + 2.0 / 36));
        QCOMPARE(overlapWidening(windowValues(Window::None, 64), 16, 10), std::sqrt(1 + 2 * 14.0 / 16));
        QCOMPARE(overlapWidening(hann, 32, 1), 1.0);
    }

    void trendsAreRemoved()
    {
        const std::vector<double> ramp{3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23};
        const std::vector<double> flat(ramp.size(), 1);
        std::vector<double> left(ramp.size());
        prepareSegment(ramp, Detrend::Mean, flat, left);
        QCOMPARE(left.front(), -10.0);
        prepareSegment(ramp, Detrend::Linear, flat, left);
        QVERIFY(std::ranges::all_of(left, [](double value) { return std::abs(value) < 1e-14; }));
        const Batch batch = estimated(delayedRecording(10, 1), {10, 0.0, Window::None, Detrend::Mean}).batch;
        QCOMPARE(batch.a[0], Complex(0));
    }

    void defaultSegmentLeavesEnoughRows()
    {
        QCOMPARE(planSegments({1, 50'000, 1, 1}, {}).length, 2048U);
        QCOMPARE(planSegments({1, 50'000, 1, 16}, {}).length, 512U);
        QCOMPARE(planSegments({1, 1000, 40, 1}, {}).length, 1000U);
        QCOMPARE(planSegments({1, 12'000'000, 1, 4}, {}).length, 65536U);
        QCOMPARE(planSegments({1, 9, 1, 1}, {}).rows, 1U);
        QCOMPARE(planSegments({1, 1000, 1, 1}, {100, 0.29}).hop, 71U);
    }

    void refusesImpossibleSettings()
    {
        const auto plan = [](const RecordingSize& size, const SpectrumSettings& settings) {
            std::ignore = planSegments(size, settings);
        };
        QVERIFY_THROWS_EXCEPTION(InputError, plan({1, 100}, {101}));
        QVERIFY_THROWS_EXCEPTION(InputError, plan({1, 100}, {1}));
        QVERIFY_THROWS_EXCEPTION(InputError, plan({1, 100}, {10, 1.0}));
        QVERIFY_THROWS_EXCEPTION(InputError, plan({0, 100}, {}));
        QVERIFY_THROWS_EXCEPTION(InputError, plan({1, 100'000'000}, {8}));
    }

    void findsThePeriodOfWhatRepeatsAndOfNothingElse()
    {
        const Buffer<double> noise = whiteSeries(10'000, 1).samples;
        const auto periodOf = [](const auto& signal) {
            Recording recording{1, 10'000, 1, 0, {{.samples = Buffer<double>(10'000)}}};
            Buffer<double>& samples = recording.inputs[0].samples;
            for (std::size_t i = 0; i < samples.size(); ++i)
                samples[i] = signal(i);
            const SpectrumSettings settings;
            const Progress progress;
            return Study(std::make_shared<Recording>(recording), settings, 0, progress)
                .periods()
                .value_or(Periods())
                .length;
        };
        QCOMPARE(periodOf([&](std::size_t i) { return 7 + noise[i % 777] + 0.03 * noise[9999 - i]; }), 777U);
        QCOMPARE(periodOf([&](std::size_t i) { return noise[i % 5000]; }), 5000U);
        QCOMPARE(periodOf([](std::size_t i) { return std::sin(std::numbers::pi * i / 400); }), 800U);
        QCOMPARE(periodOf([&](std::size_t i) { return noise[i]; }), 0U);
        QCOMPARE(periodOf([](std::size_t i) { return std::sin(1e-5 * i * i); }), 0U);
        QCOMPARE(periodOf([](std::size_t i) { return std::exp(-0.01 * i) * std::sin(0.3 * i); }), 0U);
        QCOMPARE(periodOf([](std::size_t i) { return 0.1 * i; }), 0U);
        QCOMPARE(periodOf([](std::size_t /*i*/) { return 0.1; }), 0U);
        QCOMPARE(periodOf([&](std::size_t i) { return i == 9 ? NAN : noise[i % 777]; }), 777U);
    }

    void threadsChangeNoBit()
    {
        const Recording recording = SimulatedLoop{.samples = 30'000}.record();
        Batch alone;
        withThreads(1, [&] { alone = estimated(recording, {250}).batch; });
        const Batch together = estimated(recording, {250}).batch;
        QVERIFY(alone.a == together.a && alone.b == together.b && alone.z == together.z);
    }

    void confidenceFactorsAreTheKnownOnes()
    {
        QVERIFY(std::abs(confidenceFactor(10, true) - 2.228139) < 1e-6);
        QCOMPARE(confidenceFactor(1, false), std::sqrt(19.0));
        QVERIFY(std::isnan(confidenceFactor(0, false)));
    }

    void bandsCoverTheTruth_data()
    {
        QTest::addColumn<double>("overlap");
        QTest::addColumn<int>("window");
        QTest::newRow("Hann, no overlap") << 0.0 << static_cast<int>(Window::Hann);
        QTest::newRow("Hann, 50%") << 0.5 << static_cast<int>(Window::Hann);
        QTest::newRow("Hann, 75%") << 0.75 << static_cast<int>(Window::Hann);
        QTest::newRow("no window, no overlap") << 0.0 << static_cast<int>(Window::None);
        QTest::newRow("no window, 50%") << 0.5 << static_cast<int>(Window::None);
    }

    void bandsCoverTheTruth()
    {
        QFETCH(double, overlap);
        QFETCH(int, window);
        constexpr std::size_t length = 8192;
        constexpr std::size_t samples = 24 * length;
        Recording recording{
            1, samples, 1, 0, {whiteSeries(samples, 1), whiteSeries(samples, 2)}, {whiteSeries(samples, 3)}};
        for (std::size_t i = 1; i < samples; ++i)
            recording.outputs[0].samples[i] +=
                2 * recording.inputs[0].samples[i - 1] - recording.inputs[1].samples[i];
        const Fit fit = fitRecording(recording, {length, overlap, static_cast<Window>(window)});
        const Buffer<double> radii = confidenceRadii(fit);
        double covered = 0;
        for (std::size_t page = 1; page < fit.shape.pages; ++page) {
            const std::array<Complex, 2> truth{std::polar(2.0, -2 * std::numbers::pi * page / length), -1};
            for (const std::size_t column : {0, 1})
                covered += std::abs(fit.x[fit.entry(page, column, 0)] - truth[column]) <=
                                   radii[fit.entry(page, column, 0)]
                               ? 1
                               : 0;
        }
        const double share = covered / length;
        qInfo("covered %.1f%%", 100 * share);
        QVERIFY(share >= 0.93 && share <= 0.97);
    }
};

PAGEFIT_SUITE(SpectraTest);

} // namespace pagefit

#include "spectra_test.moc"
