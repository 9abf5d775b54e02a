#include "compute/fit/excited.h"
#include "tests/compute/own_solvers.h"
#include "tests/compute/test_rig.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

namespace pagefit {

/// Each fault of a measurement is named alone, its remedy mends it, and the like without it raises nothing.
class FaultsTest : public QObject {
    Q_OBJECT

    static constexpr TestRig damped{.damping = 0.06, .noise = 0.05};

    static Recording noiseTest(TestRig rig = damped) { return rig.record(whiteDrive(60'000)); }

    static QString alarms(const Recording& recording, const SpectrumSettings& settings = bySegments,
                          const FitOptions& options = {})
    {
        return QString::fromStdString(Measured(recording, settings, options).alarms());
    }

    static void roundTo(double step, TimeSeries& series)
    {
        for (double& sample : series.samples)
            sample = std::round(sample / step) * step;
    }

    static QString said(const Measured& measured, const char* kind)
    {
        const Finding* finding = measured.fit.summary.finding(findingKindNamed(kind).value());
        return finding == nullptr
                   ? QString()
                   : QString::fromStdString(finding->headline + ' ' + finding->message + ' ' +
                                            (finding->remedy ? finding->remedy->sentenceWithFlags() : ""));
    }

    /// 40 experiments on the lines of a rig, each made by `change` from the row, the true output and a noise.
    static Batch rigPages(const std::function<Complex(std::size_t, Complex, Complex)>& change)
    {
        Batch batch = makeBatch({40, 1, 1, 300});
        batch.hasAxis = true;
        Noise random(3, 0);
        for (std::size_t page = 0; page < 300; ++page) {
            batch.axis[page] = 16.0 + static_cast<double>(page);
            const Complex x = damped.truth(batch.axis[page], 0, 0);
            for (std::size_t row = 0; row < 40; ++row) {
                inputAt(batch, page, row, 0) = random.complexNormal();
                outputAt(batch, page, row, 0) = change(row, x * inputAt(batch, page, row, 0),
                                                       0.03 * std::abs(x) * random.complexNormal());
            }
        }
        return batch;
    }

private slots:
    void goodMeasurementsRaiseNothing()
    {
        for (std::uint64_t seed = 1; seed <= 3; ++seed) {
            const Measured measured(noiseTest({.size = seed, .damping = 0.06, .noise = 0.1, .seed = seed}),
                                    bySegments, {OutlierMode::Mark});
            QCOMPARE(measured.alarms().c_str(), "");
            QVERIFY(measured.fit.summary.suspectRows.empty());
        }
        QCOMPARE(Measured(rigPages([](auto, auto y, auto noise) { return y + noise; })).alarms().c_str(), "");
        QCOMPARE(Measured(rigPages([](auto, auto y, auto) { return y; })).alarms().c_str(), "");
    }

    void clipping()
    {
        Recording recording = noiseTest();
        Samples& output = recording.outputs[0].samples;
        for (double& sample : output)
            sample = std::round(sample * 20) / 20;
        QCOMPARE(alarms(recording), "");
        QCOMPARE(alarms(damped.record([](Noise& random) {
                     Samples samples(60'000);
                     std::ranges::generate(samples, [&] { return random.uniform() < 0.5 ? -1 : 1; });
                     return samples;
                 })),
                 "");
        for (std::size_t i = 20'000; i < 21'000; ++i)
            output[i] = std::clamp(20 * output[i], -30.0, 30.0);
        const Measured clipped(recording, bySegments);
        QVERIFY2(said(clipped, "clipping")
                     .contains(QRegularExpression(
                         "'motion 1' is clipped.* 20.0.* to 20.9.* s.*--exclude-rows 19-21")),
                 qPrintable(said(clipped, "clipping")));
        QCOMPARE(alarms(recording, bySegments, {.excludedRows = {18, 19, 20}}), "");
    }

    void aClippedHit()
    {
        Recording recording = TestRig{.runs = 4}.record([](Noise& random) {
            Samples samples(2000, 0.0);
            const double height = 1 + 0.1 * random.uniform();
            for (std::size_t i = 0; i < 8; ++i)
                samples[30 + i] = height * std::sin(std::numbers::pi * (i + 0.5) / 8);
            return samples;
        });
        QVERIFY(!alarms(recording, automatically).contains("clipping"));
        for (double& sample : recording.inputs[0].samples)
            sample = std::min(sample, 0.8);
        QVERIFY(alarms(recording, automatically).contains("clipping"));
    }

    void aCutThatDoesNotSuitHasNoSuspects_data()
    {
        QTest::addColumn<QString>("kind");
        QTest::newRow("hits") << "impact";
        QTest::newRow("multisine") << "periodic";
        QTest::newRow("sweep") << "sweep";
    }

    void aCutThatDoesNotSuitHasNoSuspects()
    {
        QFETCH(QString, kind);
        const Recording recording =
            TestRig{.settling = 700}.record(kind == "impact" ? hammerDrive(20'000, {1000, 5000, 9500, 14'000})
                                            : kind == "periodic" ? multisineDrive(700, 30)
                                                                 : sweepDrive(60'000, 700));
        const Measured rejected(recording, bySegments, {OutlierMode::Reject});
        QCOMPARE(rejected.alarms().c_str(), kind);
        QVERIFY(rejected.fit.summary.suspectRows.empty() &&
                sameBytes(rejected.fit.x, Measured(recording, bySegments).fit.x));
        const Remedy remedy =
            *rejected.fit.summary.finding(findingKindNamed(kind.toStdString()).value())->remedy;
        QCOMPARE(alarms(recording, {.method = remedy.edits.at(0).value}), "");
    }

    void aCutThatSuitsRaisesNothing()
    {
        QCOMPARE(alarms(TestRig{.settling = 700}.record(multisineDrive(700, 30)),
                        {1400, 0.0, Window::None, Detrend::Mean, "segments"}),
                 "");
        QCOMPARE(alarms(TestRig{.runs = 6}.record(hammerDrive(1500, {30})),
                        {1500, 0.0, Window::None, Detrend::Mean, "segments"}),
                 "");
    }

    void spikesOnAnInputAreNoSweep()
    {
        Batch batch = rigPages([](auto, auto y, auto noise) { return y + noise; });
        for (std::size_t page = 0; page < 300; ++page)
            inputAt(batch, page, page % 40, 0) += 30;
        const Measured measured(batch, {OutlierMode::Reject});
        QCOMPARE(measured.fit.summary.counts.outliers, 300U);
        QVERIFY(!warns(Measured(batch).fit, "sweep") && measured.against(damped).error < 0.01);
    }

    void aDoubleHit()
    {
        const Recording recording = TestRig().record(hammerDrive(12'000, {200, 3000, 3045, 6000, 9000}));
        const Measured measured(recording, automatically);
        // Three clean hits outweigh it.
        QCOMPARE(measured.alarms().c_str(), "");
        QVERIFY(said(measured, "double-hit")
                    .contains(QRegularExpression("Experiment 2 .*after 4[45] ms.*--exclude-rows 2")));
        QVERIFY(!warns(Measured(recording, automatically, {.excludedRows = {1}}).fit, "double-hit"));
        QCOMPARE(alarms(TestRig().record(hammerDrive(4000, {200, 245})), automatically), "double-hit");
    }

    void aRepeatedInput()
    {
        QCOMPARE(alarms(TestRig{.size = 2, .settling = 500}.record(multisineDrive(500, 21)), automatically),
                 "repeated-input");
        QCOMPARE(alarms(TestRig{.size = 2, .runs = 5, .settling = 500}.record(multisineDrive(500, 5)),
                        automatically),
                 "");
    }

    void twoGroups()
    {
        for (const double gain : {-1.0, 0.0, 1.1}) {
            const Batch batch =
                rigPages([gain](auto row, auto y, auto noise) { return (row >= 25 ? gain : 1) * y + noise; });
            const Measured measured(batch);
            QCOMPARE(measured.alarms().c_str(), "groups");
            QVERIFY(said(measured, "groups").contains("--exclude-rows 26-40"));
        }
        // Gains that merely vary are no groups.
        QVERIFY(!warns(Measured(rigPages([](auto row, auto y, auto noise) {
                           return (1 + 0.002 * (row * 7 % 40)) * y + noise;
                       })).fit,
                       "groups"));
    }

    void drift()
    {
        const Measured measured(
            rigPages([](auto row, auto y, auto noise) { return (1.05 - 0.1 * row / 39) * y + noise; }));
        QCOMPARE(measured.alarms().c_str(), "drift");
        QVERIFY2(said(measured, "drift").contains(QRegularExpression("gain falls by (9\\.[5-9]|10)")),
                 qPrintable(said(measured, "drift")));
    }

    void aToneOnTheInput()
    {
        Recording recording = noiseTest();
        for (std::size_t i = 0; i < recording.samples; ++i)
            recording.outputs[0].samples[i] += std::sin(0.2 * std::numbers::pi * i + 1);
        QCOMPARE(alarms(recording), "");
        for (std::size_t i = 0; i < recording.samples; ++i)
            recording.inputs[0].samples[i] += 0.3 * std::sin(0.2 * std::numbers::pi * i);
        const Measured measured(recording, bySegments);
        QCOMPARE(measured.alarms().c_str(), "input-tone");
        QVERIFY(said(measured, "input-tone")
                    .contains(QRegularExpression("'force 1' holds a tone at (99|100)\\.")));
        QCOMPARE(alarms(recording, bySegments, {.ignored = {{98, 102}}}), "");
    }

    void aDelay()
    {
        const Measured measured(noiseTest({.damping = 0.06, .delay = 300}), bySegments);
        QCOMPARE(measured.alarms().c_str(), "delay");
        QVERIFY2(said(measured, "delay").contains(QRegularExpression("lags the input by 30\\d ms")),
                 qPrintable(said(measured, "delay")));
        QCOMPARE(alarms(noiseTest({.damping = 0.06, .delay = 10})), "");
    }

    void leakage()
    {
        const Recording recording = noiseTest({.damping = 0.003});
        QCOMPARE(alarms(recording), "leakage");
        QCOMPARE(alarms(recording, {.method = "local"}), "");
    }

    void unequalNoise()
    {
        const Batch batch =
            rigPages([](auto row, auto y, auto noise) { return y + (row % 4 == 0 ? 10.0 : 1.0) * noise; });
        const Measured plain(batch);
        const Measured weighted(batch, {.autoWeights = true});
        QCOMPARE(plain.alarms().c_str(), "unequal-noise");
        QCOMPARE(weighted.alarms().c_str(), "");
        QVERIFY(std::abs(weighted.fit.rowWeights[4] * 100 - 1) < 0.3);
        QVERIFY(weighted.against(damped).error < plain.against(damped).error / 3);
        QVERIFY(weighted.against(damped).coverage > 0.91);
    }

    void theLoudEndOfARangeIsNotSuspect()
    {
        const Measured measured(rigPages([](auto row, auto y, auto noise) {
                                    return y + (row == 7 ? 200 : std::pow(1.075, row * 11 % 40)) * noise;
                                }),
                                {OutlierMode::Mark});
        QCOMPARE(measured.fit.summary.suspectRows, std::vector<std::size_t>{7});
        QCOMPARE(measured.fit.summary.findings.front().kind, FindingKind::Suspect);
    }

    void distortion()
    {
        for (const std::size_t runs : {1, 6}) {
            const TestRig rig{.runs = runs, .noise = 0.003, .settling = 2000, .cubic = 0.02};
            const Recording recording = rig.record(multisineDrive(2000, 7));
            const Measured plain(recording, automatically);
            const Measured widened(recording, automatically, {.errors = ErrorSource::Scatter});
            QCOMPARE(plain.alarms().c_str(), "distortion");
            QCOMPARE(widened.alarms().c_str(), "");
            // The best linear model of a cubic under a normal drive.
            QVERIFY(plain.against(rig, 1.06).coverage < 0.7 && widened.against(rig, 1.06).coverage > 0.9);
        }
        // Few lines sample a curve coarsely, which is not scatter.
        QCOMPARE(
            alarms(TestRig{.noise = 1e-5, .settling = 2000}.record(multisineDrive(200, 30)), automatically),
            "");
    }

    void feedback()
    {
        Noise random(9, 0);
        constexpr std::size_t count = 60'000;
        Recording recording{
            1000, count, 1, 0, {{{"current"}, Samples(count, 0.0)}}, {{{"gap"}, Samples(count, 0.0)}}};
        TimeSeries injected{{"test"}, whiteDrive(count)(random)};
        Samples& u = recording.inputs[0].samples;
        Samples& y = recording.outputs[0].samples;
        for (std::size_t i = 2; i < count; ++i) {
            y[i] = 1.8 * y[i - 1] - 0.95 * y[i - 2] + 0.1 * (u[i - 1] + random.normal());
            u[i] = injected.samples[i] - 2 * y[i] + 1.5 * y[i - 1];
        }
        QCOMPARE(alarms(recording), "feedback");
        recording.references.push_back(injected);
        // At the resonance the loop cancels most of the test signal, so it takes many rows.
        QCOMPARE(alarms(recording), "wide-bands");
        QCOMPARE(alarms(recording, {.segment = 512, .method = "segments"}), "");
    }

    void aLimitedDriveDoesNoHarm()
    {
        const auto limit = [](Samples& samples) {
            for (double& sample : samples)
                sample = std::clamp(sample, -2.0, 2.0);
        };
        const TestRig rig{.damping = 0.06, .noise = 0.003};
        Noise random(6, 0);
        Samples drive = whiteDrive(40'000)(random);
        Recording sensor = rig.record([&](Noise& /*random*/) { return drive; });
        limit(drive);
        Recording limiter = rig.record([&](Noise& /*random*/) { return drive; });
        sensor.inputs[0].samples = limiter.inputs[0].samples = drive;
        QVERIFY(alarms(sensor, automatically).contains("clipping"));
        QCOMPARE(alarms(limiter, automatically), "");
    }

    void aHeldLevelIsNoClipping()
    {
        Noise random(6, 0);
        std::vector<double> levels;
        while (levels.size() < 4000)
            levels.insert(levels.end(), 8, random.normal());
        Samples drive(levels.size());
        std::ranges::copy(levels, drive.begin());
        std::fill_n(&drive[2000], 48, 3.5);
        Recording recording = damped.record([&](Noise& /*random*/) { return drive; });
        recording.inputs[0].samples = drive;
        QVERIFY(!warns(Measured(recording, automatically).fit, "clipping"));
    }

    void aPeakThatComesBackIsNoClipping()
    {
        for (std::uint64_t seed = 1; seed <= 20; ++seed) {
            Recording recording =
                TestRig{.damping = 0.06, .noise = 0, .seed = seed}.record(multisineDrive(96, 9));
            roundTo(0.01, recording.outputs[0]);
            QVERIFY2(!warns(Measured(recording, automatically).fit, "clipping"),
                     qPrintable(QString::number(seed)));
        }
    }

    void aDriveThatSettlesIsNoClipping()
    {
        Recording binary = damped.record([](Noise& random) {
            Samples samples(3000);
            double level = 0;
            for (std::size_t i = 1; i < samples.size(); ++i) {
                level = i % 10 == 1 ? std::copysign(1, random.normal()) : level;
                samples[i] = (samples[i - 1] + level) / 2;
            }
            return samples;
        });
        roundTo(1.0 / 256, binary.inputs[0]);
        QVERIFY(!warns(Measured(binary, automatically).fit, "clipping"));

        // Each run starts again from the lowest value.
        Recording steps{
            100, 1000, 3, 0, {{{"demand"}, Samples(3000, 0.0)}}, {{{"position"}, Samples(3000, 0.0)}}};
        for (std::size_t i = 0; i < 3000; ++i)
            if (i % 1000 >= 300) {
                steps.inputs[0].samples[i] = 1;
                steps.outputs[0].samples[i] = -std::expm1((300.0 - static_cast<double>(i % 1000)) / 50);
            }
        roundTo(0.002, steps.outputs[0]);
        QCOMPARE(alarms(steps, automatically), "");
    }

    void bandsHoldTheRoundingThatNoResidualShows()
    {
        const TestRig rig{.damping = 0.06, .noise = 0, .settling = 1000};
        Recording periods = rig.record(multisineDrive(1000, 7));
        roundTo(0.1, periods.outputs[0]);
        const double ofPeriods = Measured(periods, automatically).against(rig).coverage;
        QVERIFY2(ofPeriods > 0.9, qPrintable(QString::number(ofPeriods)));

        Recording hit = rig.record(hammerDrive(5000, {1100}));
        roundTo(0.01, hit.outputs[0]);
        QCOMPARE_GT(Measured(hit, automatically).against(rig).coverage, 0.9);
    }

    void aSineThatHardlyMovesItsConverter()
    {
        Recording recording = TestRig{.damping = 0.06, .noise = 0}.record(steppedDrive());
        roundTo(0.001, recording.outputs[0]);
        QCOMPARE(alarms(recording, automatically), "");
        roundTo(1, recording.outputs[0]);
        QVERIFY(alarms(recording, automatically).contains("below-precision"));
    }

    void distortionUnderNoise()
    {
        const Recording recording = noiseTest({.damping = 0.01, .noise = 0.01, .cubic = 0.05});
        QCOMPARE(alarms(recording, automatically), "distortion");
    }

    void aChangeAmongFewPeriods()
    {
        const auto tones = [](Noise& /*random*/) {
            Samples samples(6000, 0.0);
            for (std::size_t i = 0; i < samples.size(); ++i)
                for (const double line : {31, 83, 207})
                    samples[i] += std::sin(2 * std::numbers::pi * line * i / 1000);
            return samples;
        };
        Recording recording = TestRig{.noise = 0.003, .settling = 1000}.record(tones);
        const Measured sound(recording, automatically);
        QCOMPARE(sound.alarms().c_str(), "");
        QCOMPARE(std::ranges::count(sound.fit.excited, 1), 3);
        for (std::size_t i = 3300; i < recording.samples; ++i)
            recording.outputs[0].samples[i] *= 0.7;
        QVERIFY(alarms(recording, automatically).contains(QRegularExpression("groups|drift")));
    }

    void aChangeInAShortRunOfASlowProcess()
    {
        int located = 0;
        for (std::uint64_t seed = 1; seed <= 12; ++seed) {
            Recording recording = TestRig{.seed = seed}.record(whiteDrive(2500));
            Samples& output = recording.outputs[0].samples;
            output = recording.inputs[0].samples;
            for (const double lag : {100, 20})
                for (double lagged = 0; double& sample : output)
                    sample = lagged += (sample - lagged) / lag;
            Noise random(seed, 1);
            TestRig::addNoise(output, 1e-3, random);
            QCOMPARE(alarms(recording, automatically), "");
            // A jump of the sensor's offset is no change of the system.
            for (double& sample : std::span(output).subspan(1600))
                sample += 0.002;
            QVERIFY(!warns(Measured(recording, automatically).fit, "groups"));

            for (double& sample : std::span(output).subspan(1600))
                sample = (sample - 0.002) / 2;
            const Measured changed(recording, {.method = "local"});
            QVERIFY(QString(changed.alarms().c_str()).contains(QRegularExpression("groups|drift")));
            const std::vector<Finding>& findings = changed.fit.summary.findings;
            const auto jump = std::ranges::find_if(findings, [](const Finding& finding) {
                return finding.kind == FindingKind::Groups && !finding.evidence.stretches.empty();
            });
            // Where the output is near 0, a change of gain makes no jump.
            if (jump == findings.end())
                continue;
            ++located;
            const Stretch instant = jump->evidence.stretches.front();
            QVERIFY(jump->remedy && instant.startSeconds < 1.6 && instant.endSeconds > 1.6);
            const Measured mended(recording, {.method = "local"},
                                  {.excludedRows = {jump->evidence.rows.begin(), jump->evidence.rows.end()}});
            const Complex back = std::polar(1.0, -2 * std::numbers::pi * mended.batch->axis[9] / 1000);
            QCOMPARE_LT(std::abs(mended.fit.x[9] * (100.0 - 99.0 * back) * (20.0 - 19.0 * back) - 1.0), 0.03);
        }
        QCOMPARE_GE(located, 6);
    }

    void aClippedSquareWave()
    {
        // The output leaves its limits for only a few samples at each edge.
        Recording recording = damped.record([](Noise& /*random*/) {
            Samples samples(60'000);
            for (std::size_t i = 0; i < samples.size(); ++i)
                samples[i] = i / 5000 % 2 == 0 ? -1 : 1;
            return samples;
        });
        Samples& output = recording.outputs[0].samples;
        Noise random(2, 1);
        double lagged = 0;
        std::ranges::transform(recording.inputs[0].samples, output.begin(), [&](double input) {
            return std::clamp((lagged += (input - lagged) / 2) + 0.003 * random.normal(), -0.9, 0.9);
        });
        QVERIFY(warns(Measured(recording, automatically).fit, "clipping"));
    }

    void feedbackBetweenTheLinesOfAMultisine()
    {
        Noise random(9, 0);
        constexpr std::size_t count = 20'000;
        Recording recording{
            1000, count, 1, 0, {{{"current"}, Samples(count, 0.0)}}, {{{"gap"}, Samples(count, 0.0)}}};
        Samples& u = recording.inputs[0].samples;
        Samples& y = recording.outputs[0].samples;
        const Samples half = multisineDrive(250, 1)(random);
        for (std::size_t i = 2; i < count; ++i) {
            y[i] = 1.8 * y[i - 1] - 0.95 * y[i - 2] + 0.1 * (u[i - 1] + 0.3 * random.normal());
            u[i] = (i / 250 % 2 == 0 ? 1 : -1) * half[i % 250] - 2 * y[i] + 1.5 * y[i - 1];
        }
        const Measured measured(recording, automatically);
        QCOMPARE(measured.batch->provenance->method.c_str(), "periods");
        QVERIFY(said(measured, "feedback").contains("controller's inverse") &&
                !warns(measured.fit, "input-tone"));
    }

    void aDeadChannel()
    {
        Recording recording = noiseTest({.size = 2, .damping = 0.06});
        Noise random(4, 0);
        recording.outputs[1].samples = whiteDrive(recording.samples)(random);
        QVERIFY(
            said(Measured(recording, bySegments), "dead-channel").startsWith("'motion 2' does not respond."));
        std::ranges::fill(recording.outputs[1].samples, 2.5);
        QVERIFY(said(Measured(recording, bySegments), "dead-channel").startsWith("'motion 2' is dead."));
        QVERIFY(said(Measured(rigPages([](auto...) { return Complex(); })), "dead-channel")
                    .startsWith("'B1' is dead."));
    }

    void theEmptiedLineAtZeroIsNoFinding()
    {
        const Measured measured(TestRig{.settling = 500}.record(multisineDrive(500, 9)), automatically);
        QCOMPARE(measured.fit.status[0], PageStatus::RankDeficient);
        QVERIFY(measured.fit.summary.findings.empty());
    }

    void oneLuckyFitInTheNoiseIsUnexcited()
    {
        Fit fit = makeFit({30, 1, 1, 1000});
        fit.freedom.assign(1000, 29);
        for (std::size_t page = 0; page < 1000; ++page) {
            fit.rank[page] = 1;
            fit.status[page] = PageStatus::Ok;
            fit.columnNorm[page] = page < 300 ? 100 : 1;
            fit.relres[page] = page < 300 ? 0.01 : page / 10 == 80 ? 0.6 : page >= 700 ? 0.9 : 0.99;
        }
        const std::vector<std::uint8_t> excited = drivenPages(fit, DriveKind::Broadband);
        QCOMPARE(std::ranges::count(std::span(excited).first(300), 1), 300);
        QCOMPARE(std::ranges::count(std::span(excited).subspan(300), 1), 0);
    }

    void aDriveThatFadesIsUnexcited()
    {
        Recording recording = damped.record([](Noise& random) {
            Samples samples = whiteDrive(60'000)(random);
            for (int pass = 0; pass < 24; ++pass)
                for (std::size_t i = samples.size() - 1; i > 0; --i)
                    samples[i] = (samples[i] + samples[i - 1]) / 2;
            return samples;
        });
        const Measured measured(recording, bySegments);
        QVERIFY(std::ranges::count(std::span(measured.fit.excited).first(200), 1) == 200);
        QVERIFY(std::ranges::count(std::span(measured.fit.excited).last(500), 1) == 0);
        QVERIFY(!warns(measured.fit, "no-relation"));
    }
};

PAGEFIT_SUITE(FaultsTest);

} // namespace pagefit

#include "faults_test.moc"
