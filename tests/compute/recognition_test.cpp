#include "compute/estimate/method.h"
#include "tests/compute/test_rig.h"
#include "tests/support/suite.h"

namespace pagefit {

/// The quick looks that spare a long recording the whole search must not hide a signal.
class RecognitionTest : public QObject {
    Q_OBJECT

    struct Drives {
        Recording recording;
        std::vector<Levels> levels;
        std::vector<Drive> all;

        explicit Drives(const std::vector<Samples>& inputs) : recording{1, inputs.front().size()}
        {
            for (const Samples& samples : inputs)
                recording.inputs.push_back({{}, samples});
            levels = measureLevels(recording.allSamples());
            for (std::size_t input = 0; input < inputs.size(); ++input)
                all.push_back({recording.inputs[input], levels[input]});
        }
    };

    /// Noise that repeats, and is on for a part of each period, under noise that does not.
    static Samples repeating(std::size_t count, std::size_t period, std::size_t on, double noise,
                             Noise& random)
    {
        Samples one = whiteDrive(on)(random);
        one.resize(period, 0.0);
        Samples samples(count);
        for (std::size_t at = 0; at < count; ++at)
            samples[at] = one[at % period] + noise * std::sqrt(1.0 * on / period) * random.normal();
        return samples;
    }

private slots:
    void noisyPeriodsAndBurstsAreFound()
    {
        Noise random(1, 0);
        for (std::size_t trial = 0; trial < 12; ++trial) {
            const auto period = static_cast<std::size_t>(100 + 5000 * random.uniform());
            const auto count = static_cast<std::size_t>(16'000 + 20'000 * random.uniform());
            std::vector<Samples> inputs(1 + trial % 3);
            // They correlate to 0.93, just over the limit.
            for (Samples& input : inputs)
                input = repeating(count, period, trial % 2 == 0 ? period : period / 5, 0.27, random);
            const Drives drives(inputs);
            QCOMPARE(findPeriods(drives.recording, drives.all, 1 << 17).value_or(Periods()).length, period);
        }
    }

    void onlyALongPeriodIsSoughtLate()
    {
        constexpr std::size_t count = 1'500'000;
        Noise random(2, 0);
        for (const std::size_t period : {count, count, count, std::size_t{400'003}}) {
            const Drives drives({repeating(count, period, period, 0.2, random)});
            QCOMPARE(mayRepeatLate(drives.recording, drives.all, 1 << 16, 1 << 21), period < count);
        }
    }

    void theShortestHoldsAreFoundUnderNoise()
    {
        Noise random(3, 0);
        // 60 levels, each of them just long enough.
        Samples samples(60 * std::size_t{1001});
        for (std::size_t at = 0; at < samples.size(); ++at)
            samples[at] = (at / 1001 % 2 == 0 ? 1 : -1) + 0.05 * random.normal();
        const Drives steps({samples});
        QCOMPARE(findHolds(steps.recording, steps.all, steps.recording.wholeRun(0)).size(), 60U);
        const Drives noise({whiteDrive(samples.size())(random)});
        QVERIFY(findHolds(noise.recording, noise.all, noise.recording.wholeRun(0)).empty());
    }
};

PAGEFIT_SUITE(RecognitionTest);

} // namespace pagefit

#include "recognition_test.moc"
