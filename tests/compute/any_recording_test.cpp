#include "compute/base/order_statistics.h"
#include "tests/compute/own_solvers.h"
#include "tests/compute/test_rig.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

namespace pagefit {

/// Measurements drawn at random, with no setting: sound ones are right and quiet, and faults are named in
/// pairs.
class AnyRecordingTest : public QObject {
    Q_OBJECT

    enum Signal : std::uint8_t { White, Binary, Bursts, Multisine, Sweep, Hits, Steps, Signals };

    struct Trial {
        TestRig rig;
        Recording recording;
    };

    static double between(Noise& random, double low, double high)
    {
        return low * std::pow(high / low, random.uniform());
    }

    static TestDrive driveOf(Signal signal, std::size_t count)
    {
        return [=](Noise& random) {
            Samples samples = whiteDrive(count)(random);
            for (std::size_t i = 0; i < count; ++i)
                samples[i] = signal == Binary                             ? std::copysign(1, samples[i])
                             : signal == Bursts && 8 * i / count % 2 == 1 ? 0
                                                                          : samples[i];
            const auto onset = static_cast<std::size_t>(random.uniform() * static_cast<double>(count) / 10);
            switch (signal) {
            case Multisine:
                return multisineDrive(count / 8, 8)(random);
            case Sweep:
                samples = sweepDrive(count / 2, count / 4)(random);
                std::rotate(samples.begin(), samples.begin() + static_cast<std::ptrdiff_t>(2 * onset),
                            samples.end());
                return samples;
            case Hits:
                return hammerDrive(count, {10 + onset})(random);
            case Steps:
                return stepDrive(count)(random);
            default:
                return samples;
            }
        };
    }

    static Trial draw(Signal signal, std::uint64_t seed, std::size_t leastSamples)
    {
        Noise random(seed, signal + 1);
        const auto count =
            static_cast<std::size_t>(between(random, static_cast<double>(leastSamples), 16'000)) / 8 * 8;
        const std::size_t size = signal == Sweep ? 1 : 1 + seed % 3;
        // The slowest mode has died away within a period, a pause, or the time after a hit.
        const double leastDamping = (signal <= Binary ? 30 : 100) / (0.3 * static_cast<double>(count));
        const TestRig rig{.size = size,
                          .runs = signal >= Multisine && size > 1 ? size + 2 : 1,
                          .damping = between(random, leastDamping, 0.15),
                          .noise = between(random, 1e-4, signal == Steps ? 3e-4 : 0.01),
                          .delay = static_cast<std::size_t>(between(random, 1, 9)) - 1,
                          .seed = seed};
        Trial trial{rig, rig.record(driveOf(signal, count))};
        for (std::vector<TimeSeries>* role : {&trial.recording.inputs, &trial.recording.outputs})
            for (TimeSeries& series : *role) {
                const double offset = 3 * random.normal();
                for (double& sample : series.samples)
                    sample += offset;
            }
        return trial;
    }

private slots:
    void soundOnesAreRightAndQuiet()
    {
        for (int signal = 0; signal < Signals; ++signal)
            for (std::uint64_t seed = 1; seed <= 9; ++seed) {
                const auto [rig, recording] = draw(static_cast<Signal>(signal), seed, 3000);
                // As in the window.
                const Measured measured(recording, {}, {.outliers = OutlierMode::Mark});
                const auto [error, coverage] = measured.against(rig);
                const bool quiet =
                    std::ranges::all_of(measured.fit.summary.findings, [](const Finding& finding) {
                        return finding.severity == Severity::Note;
                    });
                QVERIFY2(quiet && error < 0.05 && coverage > 0.8,
                         qPrintable(QString("signal %1, seed %2, %3: off by %4, covered %5; %6")
                                        .arg(signal)
                                        .arg(seed)
                                        .arg(measured.batch->provenance->recognised.c_str())
                                        .arg(error)
                                        .arg(coverage)
                                        .arg(measured.alarms().c_str())));
            }
    }

    void faultsAreNamedInPairs()
    {
        using Plant = void (*)(Samples&);
        const std::pair<const char*, Plant> faults[] = {
            {"clipping",
             [](Samples& samples) {
                 const double middle = medianOf(std::vector(samples.begin(), samples.end()));
                 const double limit = 1.2 * std::sqrt(varianceOf(samples));
                 for (double& sample : samples)
                     sample = std::clamp(sample, middle - limit, middle + limit);
             }},
            {"groups|drift",
             [](Samples& samples) {
                 for (double& sample : std::span(samples).last(samples.size() * 2 / 5))
                     sample /= 2;
             }},
            {"held-channel",
             [](Samples& samples) {
                 for (std::size_t i = 0; i < samples.size(); ++i)
                     samples[i] = samples[i - i % 3];
             }},
            {"dead-channel", [](Samples& samples) { std::ranges::fill(samples, 1); }}};
        std::uint64_t seed = 1;
        for (const Signal signal : {White, Bursts, Multisine})
            for (std::size_t second = 1; second < std::size(faults); ++second)
                for (std::size_t first = 0; first < second; ++first) {
                    // Two inputs and two outputs, with a fault on each output.
                    Recording recording = draw(signal, seed += 3, 10'000).recording;
                    faults[first].second(recording.outputs[0].samples);
                    faults[second].second(recording.outputs[1].samples);
                    const QString alarms = Measured(recording, {}).alarms().c_str();
                    for (const std::size_t fault : {first, second})
                        QVERIFY2(alarms.contains(QRegularExpression(faults[fault].first)),
                                 qPrintable(QString("signal %1, seed %2: no %3 in '%4'")
                                                .arg(signal)
                                                .arg(seed)
                                                .arg(faults[fault].first, alarms)));
                }
    }
};

PAGEFIT_SUITE(AnyRecordingTest);

} // namespace pagefit

#include "any_recording_test.moc"
