#include "compute/base/order_statistics.h"
#include "compute/base/parallel.h"
#include "compute/findings/cell_errors.h"
#include "tests/compute/own_solvers.h"
#include "tests/compute/test_rig.h"
#include "tests/support/suite.h"

#include <numeric>

namespace pagefit {

/// Each method against a known truth, and the choice among them.
class MethodsTest : public QObject {
    Q_OBJECT

    struct Case {
        const char* name;
        const char* method;
        TestRig rig;
        TestDrive drive;
        double error;
        std::uint64_t seeds; ///< enough to tell the coverage to 1%
    };

    static std::vector<Case> cases()
    {
        // The first input is hit in the first half of the time, and the second in the second.
        const auto roving = [first = std::make_shared<bool>(false)](Noise& random) {
            *first = !*first;
            return hammerDrive(16'000, *first
                                           ? std::vector<std::size_t>{300, 2200, 4300, 6100}
                                           : std::vector<std::size_t>{8200, 10'100, 12'000, 14'050})(random);
        };
        return {
            {"noise",
             "segments",
             {.size = 2, .runs = 2, .damping = 0.05, .noise = 0.2},
             whiteDrive(40'000),
             0.05,
             2},
            {"multisine", "periods", {.settling = 777}, multisineDrive(777, 13), 0.01, 20},
            {"multisines",
             "periods",
             {.size = 2, .runs = 4, .settling = 600},
             multisineDrive(600, 4),
             0.015,
             8},
            {"a period a run",
             "periods",
             {.size = 2, .runs = 8, .settling = 900},
             multisineDrive(900, 2),
             0.02,
             4},
            {"hits", "impacts", {}, hammerDrive(9000, {0, 1700, 3600, 5400, 7300}), 0.02, 6},
            {"triggered hits", "impacts", {.runs = 6}, hammerDrive(1500, {30}), 0.02, 8},
            {"one hit", "impacts", {}, hammerDrive(4000, {100}), 0.04, 12},
            {"roving hammer", "impacts", {.size = 2}, roving, 0.02, 2},
            {"stepped sine", "sines", {.noise = 0.1}, steppedDrive(), 0.01, 30},
            {"stepped sines", "sines", {.size = 2, .runs = 3, .noise = 0.1}, steppedDrive(), 0.01, 8},
            {"steps", "steps", {.size = 2, .runs = 3, .noise = 3e-4}, stepDrive(3000), 0.02, 4},
            {"sweep", "local", {}, sweepDrive(15'000), 0.01, 8},
            {"sweep in silence", "local", {}, sweepDrive(9000, 3000), 0.01, 8},
            {"sharp peaks", "local", {.damping = 0.002}, whiteDrive(30'000), 0.02, 4},
            {"short runs",
             "local",
             {.size = 2, .runs = 2, .damping = 0.003, .noise = 0.01},
             whiteDrive(3000),
             0.01,
             8},
            {"long delay", "local", {.noise = 0.1, .delay = 200}, whiteDrive(40'000), 0.05, 3},
        };
    }

    static QString refusal(const Recording& recording, const SpectrumSettings& settings)
    {
        try {
            std::ignore = estimated(recording, settings);
        } catch (const InputError& error) {
            return error.what();
        }
        return {};
    }

private slots:
    void findsTheTruthWithHonestBands_data()
    {
        QTest::addColumn<int>("index");
        int index = 0;
        for (const Case& one : cases())
            QTest::newRow(one.name) << index++;
    }

    void findsTheTruthWithHonestBands()
    {
        QFETCH(int, index);
        Case one = cases().at(index);
        Measured::Score mean;
        for (one.rig.seed = 1; one.rig.seed <= one.seeds; ++one.rig.seed) {
            const Measured measured(one.rig.record(one.drive), automatically);
            QCOMPARE(measured.batch->provenance->method.c_str(), one.method);
            QVERIFY2(measured.alarms().empty(),
                     qPrintable(QString::fromStdString(measured.batch->provenance->recognised + ": " +
                                                       measured.alarms())));
            QCOMPARE(measured.fit.summary.counts.failed, 0U);
            mean.error += measured.against(one.rig).error / static_cast<double>(one.seeds);
            mean.coverage += measured.against(one.rig).coverage / static_cast<double>(one.seeds);
        }
        qInfo("off by %.2f%%, covered %.1f%%", 100 * mean.error, 100 * mean.coverage);
        QVERIFY(mean.error < one.error);
        QVERIFY(mean.coverage >= 0.93 && mean.coverage <= 0.97);
    }

    void saysWhatItRecognised()
    {
        const auto recognised = [](const TestDrive& drive) {
            return QString::fromStdString(
                estimated(TestRig().record(drive), automatically).provenance.recognised);
        };
        const auto thrice = [](Noise& random) {
            const Samples once = sweepDrive(20'000)(random);
            Samples all;
            for (int time = 0; time < 3; ++time)
                all.insert(all.end(), once.begin(), once.end());
            return all;
        };
        QCOMPARE(recognised(multisineDrive(1000, 20)), "Multisine, 20 periods of 1 s");
        QCOMPARE(recognised(multisineDrive(1237, 4)), "Multisine, 4 periods of 1.237 s");
        const auto repeated = [](TestDrive drive) {
            return [drive = std::move(drive)](Noise& random) {
                const Samples once = drive(random);
                Samples all;
                for (int time = 0; time < 10; ++time)
                    all.insert(all.end(), once.begin(), once.end());
                return all;
            };
        };
        QCOMPARE(recognised(repeated(sweepDrive(1000))), "Repeated sweep, 10 periods of 1 s");
        QVERIFY(recognised(repeated(stepDrive(1000))).startsWith("Square wave"));
        QCOMPARE(recognised(stepDrive(2000)), "1 step, 1 whole run of 2 s");
        QCOMPARE(recognised(thrice), "Repeated sweep, 3 periods of 20 s");
        QCOMPARE(recognised(hammerDrive(9000, {500, 3000, 6000, 8950})), "Hammer, 3 hits");
        QCOMPARE(recognised(steppedDrive()), "Stepped sine, 40 steps from 20 to 335.7 Hz");
    }

    void findsPeriodsBetweenSilences()
    {
        const Estimate made = estimated(TestRig().record([](Noise& random) {
            Samples samples = multisineDrive(500, 9)(random);
            samples.insert(samples.begin(), 1830, 0.0);
            samples.resize(samples.size() + 2500, 0.0);
            return samples;
        }),
                                        {.method = "periods"});
        QCOMPARE(made.batch.shape.rows, 9U);
        QVERIFY(std::abs(made.batch.rowOrigins.front().startSeconds - 1.83) < 0.005);
    }

    void findsTheExactPeriodOfASlowDriveWithChatter()
    {
        const Estimate made = estimated(TestRig().record([](Noise& /*random*/) {
            Samples samples(6000);
            for (std::size_t i = 0; i < samples.size(); ++i) {
                const double turn = std::numbers::pi * static_cast<double>(i) / 1000;
                samples[i] = std::sin(turn) + std::sin(2 * turn) + 0.1 * std::sin(999 * turn);
            }
            return samples;
        }),
                                        {.method = "periods"});
        QCOMPARE(made.batch.shape.pages, 1001U);
    }

    void takesNothingElseForPeriodsOrHits()
    {
        const auto methodFor = [](const auto& change) {
            Recording recording = TestRig{.damping = 0.08}.record(whiteDrive(40'000));
            for (std::size_t i = 0; i < recording.samples; ++i)
                change(i, recording.inputs[0].samples[i]);
            const std::string method = estimated(recording, automatically).provenance.method;
            return method == "local" || method == "segments" ? "noise" : method.c_str() + QString();
        };
        QCOMPARE(methodFor([](std::size_t i, double& x) { x += 8 * std::sin(std::numbers::pi * i / 10); }),
                 "noise");
        QCOMPARE(methodFor([](std::size_t i, double& x) {
                     x += i == 5000 || i == 12'345 || i == 31'000 ? 300 : 0;
                 }),
                 "noise");
        QCOMPARE(methodFor([](std::size_t i, double& x) { x = i == 9 ? NAN : x; }), "noise");
        QCOMPARE(methodFor([](std::size_t /*i*/, double& x) { x = 0.1; }), "noise");
    }

    void windowsAResponseThatStillRings()
    {
        TestRig rig{.runs = 6, .damping = 0.001, .noise = 0.003};
        const Measured measured(rig.record(hammerDrive(1500, {20})), automatically);
        const double added = measured.batch->provenance->addedDecay;
        QVERIFY(added > 0.5 && warns(measured.fit, "added-damping"));
        // The peak is that of the third mode with the recorded decay added to its own.
        rig.damping += added / (2 * std::numbers::pi * TestRig::modeHertz[2]);
        const std::size_t page = 432;
        const Complex truth = rig.truth(measured.batch->axis[page], 0, 0);
        QVERIFY(std::abs(measured.fit.x[page] - truth) < 0.03 * std::abs(truth));
    }

    void gatesANoisyForce()
    {
        const TestRig rig{.runs = 6, .noise = 0.003};
        Recording recording = rig.record(hammerDrive(6000, {30}));
        Noise random(2, 0);
        TestRig::addNoise(recording.inputs[0].samples, 0.3, random);
        QVERIFY(Measured(recording, {.window = Window::None, .method = "impacts"}).against(rig).error > 0.1);
        QVERIFY(Measured(recording, automatically).against(rig).error < 0.03);
    }

    void takesANarrowSweepForOneAndNarrowNoiseNot()
    {
        const auto narrow = [](bool sweep) {
            return TestRig().record([sweep](Noise& random) {
                Samples samples(60'000);
                Complex envelope;
                for (std::size_t i = 0; i < samples.size(); ++i) {
                    envelope = sweep ? std::polar(1.0, 2e-7 * i * i)
                                     : 0.995 * envelope + 0.1 * random.complexNormal();
                    samples[i] = (envelope * std::polar(1.0, 0.87 * i)).real();
                }
                return samples;
            });
        };
        QCOMPARE(estimated(narrow(true), automatically).provenance.recognised.c_str(),
                 "Sweep, 1 whole run of 60 s");
        QVERIFY(warns(Measured(narrow(true), bySegments).fit, "sweep") &&
                !warns(Measured(narrow(false), bySegments).fit, "sweep"));
    }

    void leavesOutTheStartUpUnlessTheMethodIsNamed()
    {
        const Recording recording = TestRig{.noise = 0.003}.record(multisineDrive(400, 20));
        const Measured mended(recording, automatically, {OutlierMode::Mark});
        QCOMPARE(mended.batch->rowOrigins.front(), (Stretch{0, 0.4, 0.8}));
        QVERIFY(mended.fit.summary.suspectRows.empty());
        const std::string back = mended.fit.summary.finding(FindingKind::StartUp)->remedy->edits.at(0).value;
        QCOMPARE(Measured(recording, {.method = back}, {OutlierMode::Mark}).fit.summary.suspectRows,
                 std::vector<std::size_t>{0});
    }

    void allowsForATransientThatOutlastsThePeriods()
    {
        const TestRig rig{.damping = 0.003, .noise = 0.003};
        const Measured measured(rig.record(multisineDrive(1000, 2)), automatically);
        QCOMPARE(measured.batch->provenance->recognised.c_str(), "Multisine, 1 whole run of 2 s");
        QVERIFY(measured.against(rig).error < 0.01);
    }

    void takesADriftOutOfPeriods()
    {
        const TestRig rig{.noise = 0.003, .settling = 500};
        Recording recording = rig.record(multisineDrive(500, 9));
        for (std::size_t i = 0; i < recording.samples; ++i)
            recording.outputs[0].samples[i] += 0.02 * static_cast<double>(i);
        QVERIFY(Measured(recording, {.method = "periods"}).against(rig).error > 0.02);
        QVERIFY(Measured(recording, automatically).against(rig).error < 0.003);
    }

    void aStepGivesTheStaticGain_data()
    {
        QTest::addColumn<double>("lag");
        QTest::addColumn<int>("onset");
        QTest::newRow("settled") << 100.0 << 10;
        QTest::newRow("cut short") << 1500.0 << 1000;
        QTest::newRow("cut short, with no time before") << 1500.0 << 3;
    }

    void aStepGivesTheStaticGain()
    {
        QFETCH(double, lag);
        QFETCH(int, onset);
        // An encoder's counts, with no noise, about an operating point.
        Recording recording{
            100, 4000, 1, 0, {{{"demand"}, Samples(4000, 5.0)}}, {{{"position"}, Samples(4000, 20.0)}}};
        for (int i = onset; i < 4000; ++i) {
            recording.inputs[0].samples[i] = 7;
            recording.outputs[0].samples[i] = 20 + std::round(-6000 * std::expm1((onset - i) / lag)) / 1000;
        }
        const Measured measured(recording, automatically, {.outliers = OutlierMode::Mark});
        QCOMPARE(measured.batch->provenance->method.c_str(), "steps");
        QVERIFY(measured.fit.summary.suspectRows.empty());
        QCOMPARE(measured.alarms().c_str(), "");
        QCOMPARE(warns(measured.fit, "unsettled"), lag > 1000);
        QVERIFY2(std::abs(measured.fit.x[0] - 3.0) < 0.03,
                 qPrintable(QString::number(measured.fit.x[0].real())));
    }

    void manyStepsNeedNoForecast()
    {
        Recording recording{1, 1200, 1, 0, {{{"heater"}, Samples(1200)}}, {{{"temperature"}, Samples(1200)}}};
        constexpr std::array levels{0.0, 4.0, 7.0, 2.0, 9.0, 1.0, 3.0, 8.0};
        Noise random(1, 0);
        double lagged = 0;
        for (std::size_t i = 0; i < 1200; ++i) {
            recording.inputs[0].samples[i] = levels.at(i / 150);
            lagged += (levels.at(i / 150) - lagged) / 200;
            recording.outputs[0].samples[i] = lagged + 0.003 * random.normal();
        }
        const Measured measured(recording, automatically);
        QVERIFY(!warns(measured.fit, "unsettled"));
        const Complex back = std::polar(1.0, -2 * std::numbers::pi / 1200);
        QCOMPARE_LT(std::abs(measured.fit.x[0] * (200.0 - 199.0 * back) - 1.0), 0.01);
    }

    void manyStepsNeedNotStartAtRest()
    {
        Recording recording{1, 4000, 1, 0, {{{"heater"}, Samples(4000)}}, {{{"temperature"}, Samples(4000)}}};
        Noise random(1, 0);
        double level = 50;
        double lagged = 0;
        for (std::size_t i = 0; i < 4000; ++i) {
            level = i % 100 == 0 && i > 0 && i < 3000 ? 20 + 60 * random.uniform() : level;
            recording.inputs[0].samples[i] = level;
            lagged += (level - lagged) / 100;
            recording.outputs[0].samples[i] = lagged + 0.02 * random.normal();
        }
        const Measured measured(recording, automatically, {.outliers = OutlierMode::Mark});
        QCOMPARE(measured.batch->provenance->method.c_str(), "local");
        QVERIFY(measured.fit.summary.suspectRows.empty());
    }

    void aTransientFeignsNoGoodFit()
    {
        // The output ends far from where it starts, and at the top of the axis it is only noise.
        Recording recording = TestRig().record(whiteDrive(4000));
        Noise random(1, 1);
        double lagged = 10;
        for (std::size_t i = 0; i < 4000; ++i) {
            lagged += (recording.inputs[0].samples[i] - lagged) / 500;
            recording.outputs[0].samples[i] = lagged + 0.01 * random.normal();
        }
        const Fit fit = Measured(recording, {.method = "local"}).fit;
        QCOMPARE_LT(fit.relres[10], 0.2);
        QCOMPARE_GT(fit.relres[1500], 0.9);
    }

    void namesBurstsThatStartWithTheRun()
    {
        const Recording recording = TestRig().record([](Noise& random) {
            Samples samples = whiteDrive(8000)(random);
            for (std::size_t i = 0; i < samples.size(); ++i)
                samples[i] *= i % 1000 < 600 ? 1 : 0;
            return samples;
        });
        QVERIFY(Measured(recording, {.method = "local"}).batch->provenance->recognised.starts_with("Bursts"));
    }

    void burstsFeignNoDelay()
    {
        // The first input moves nothing, and the bursts of both come at the same times.
        for (std::uint64_t seed = 1; seed <= 8; ++seed) {
            Recording recording = TestRig{.size = 2, .seed = seed}.record(whiteDrive(16'384));
            const Samples noise = recording.inputs[0].samples;
            for (std::size_t i = 0; i < noise.size(); ++i) {
                for (TimeSeries& input : recording.inputs)
                    input.samples[i] *= i % 3000 < 100 ? 1 : 0;
                for (TimeSeries& output : recording.outputs)
                    output.samples[i] = recording.inputs[1].samples[i] + 1e-4 * noise[noise.size() - 1 - i];
            }
            const Measured measured(recording, {.method = "local"});
            for (std::size_t page = 0; page < measured.fit.shape.pages; page += 97)
                QCOMPARE_LT(std::abs(measured.fit.x[measured.fit.entry(page, 1, 0)] - 1.0), 0.01);
        }
    }

    void localModelsShowAndLeaveOutABadStretch()
    {
        const TestRig rig{.damping = 0.002, .noise = 0.01};
        Recording recording = rig.record(whiteDrive(30'000));
        Noise random(8, 0);
        for (std::size_t i = 12'400; i < 12'700; ++i)
            recording.outputs[0].samples[i] += 5 * random.normal();
        const Measured spoilt(recording, automatically, {OutlierMode::Mark});
        QCOMPARE(spoilt.batch->provenance->method.c_str(), "local");
        const std::vector<std::size_t>& suspects = spoilt.fit.summary.suspectRows;
        const Stretch worst = spoilt.batch->rowOrigins.at(suspects.at(0));
        QVERIFY(worst.startSeconds < 12.55 && worst.endSeconds > 12.55);
        const Buffer<float> map = cellErrors(*spoilt.batch, spoilt.fit);
        const auto page = std::span(map).subspan(12'000 * spoilt.fit.shape.rows, spoilt.fit.shape.rows);
        QVERIFY(page[suspects[0]] > 3 * medianOf(std::vector(page.begin(), page.end())));
        const Measured mended(recording, automatically, {.excludedRows = {23, 24}});
        QVERIFY(mended.against(rig).error < spoilt.against(rig).error / 2 &&
                mended.against(rig).coverage > 0.9);
    }

    void goesRoundMissingSamplesAndShortRuns()
    {
        const TestRig rig{.runs = 3, .damping = 0.003, .noise = 0.01};
        Recording recording = rig.record(whiteDrive(20'000));
        recording.lengths = {20'000, 300, 13'000};
        for (std::vector<TimeSeries>* role : {&recording.inputs, &recording.outputs})
            for (std::size_t run = 0; run < 3; ++run)
                std::fill_n(role->front().samples.data() + recording.indexOf({run, recording.lengths[run]}),
                            20'000 - recording.lengths[run], NAN);
        recording.outputs[0].samples[7777] = NAN;
        const Measured measured(recording, automatically);
        QCOMPARE(measured.alarms().c_str(), "");
        QCOMPARE(measured.fit.shape.pages, 10'000U);
        QCOMPARE(measured.batch->rowOrigins.back().run, 2U);
        QCOMPARE(measured.fit.summary.finding(FindingKind::NonFiniteRow)->evidence.stretches.size(), 1U);
        QVERIFY(measured.against(rig).error < 0.01 && measured.against(rig).coverage > 0.9);
    }

    void keepsAGivenCutAndWeighsTheCost()
    {
        const Recording sharp = TestRig{.damping = 0.002}.record(whiteDrive(20'000));
        QCOMPARE(estimated(sharp, {.segment = 512}).batch.shape.pages, 257U);
        QCOMPARE(estimated(sharp, {.needsRows = true}).provenance.method.c_str(), "segments");
        QCOMPARE(estimated(TestRig{.size = 40, .damping = 0.002}.record(whiteDrive(10'000)), automatically)
                     .provenance.method.c_str(),
                 "segments");
    }

    void findsStepsOfASineThatWanders()
    {
        const Estimate made = estimated(TestRig().record([](Noise& random) {
            Samples samples(34'000);
            double wander = 0;
            double phase = 0;
            for (std::size_t i = 0; i < samples.size(); ++i) {
                wander = 0.98 * wander + 0.02 * random.normal();
                phase += 0.02 * (1 + static_cast<int>((i + 3000) / 5000));
                samples[i] = wander + (i < 2000 || i >= 32'000 ? 0 : std::sin(phase));
            }
            return samples;
        }),
                                        automatically);
        QCOMPARE(made.provenance.method.c_str(), "sines");
        QCOMPARE(made.batch.shape.pages, 6U);
    }

    void windowsAWeakModeThatRingsOn()
    {
        Recording recording = TestRig{.runs = 5, .noise = 0.003}.record(hammerDrive(2000, {30}));
        QCOMPARE(estimated(recording, automatically).provenance.addedDecay, 0);
        for (std::size_t i = 0; i < 10'000; ++i)
            if (const double time = static_cast<double>(i % 2000) - 31; time > 0)
                recording.outputs[0].samples[i] += 0.005 * std::exp(-time / 3000) * std::sin(0.6 * time);
        QVERIFY(estimated(recording, automatically).provenance.addedDecay > 1);
    }

    void localModelsServeAClosedLoop()
    {
        // The input is the test signal and a noise that has no effect, which biases any plain fit by a fifth.
        const TestRig rig{.damping = 0.01};
        Recording recording = rig.record(whiteDrive(30'000));
        recording.references = recording.inputs;
        Noise random(5, 0);
        TestRig::addNoise(recording.inputs[0].samples, 0.5, random);
        const Measured measured(recording, {.method = "local"});
        Complex ratio;
        for (std::size_t page = 500; page < 1200; ++page)
            ratio += measured.fit.x[page] / rig.truth(measured.batch->axis[page], 0, 0) / 700.0;
        QVERIFY2(std::abs(ratio - 1.0) < 0.07, qPrintable(QString::number(ratio.real())));
        QVERIFY(measured.against(rig).coverage > 0.88);
        Complex sensitivity;
        for (std::size_t page = 500; page < 1500; ++page)
            sensitivity += measured.fit.onReferences[2 * page] / 1000.0;
        QVERIFY(std::abs(sensitivity - 1.0) < 0.05);
    }

    void theLeakageBeyondASweepIsUnexcited()
    {
        const Measured measured(TestRig().record(sweepDrive(15'000)), automatically);
        const auto excitedShare = [&](std::size_t fromHertz, std::size_t toHertz) {
            const auto flags =
                std::span(measured.fit.excited).subspan(15 * fromHertz, 15 * (toHertz - fromHertz));
            return static_cast<double>(std::ranges::count(flags, 1)) / static_cast<double>(flags.size());
        };
        QCOMPARE(excitedShare(20, 340), 1.0);
        QVERIFY(excitedShare(365, 499) < 0.02);
    }

    void theEndsOfASweepAreAsExactAsItsMiddle()
    {
        const TestRig rig;
        const Measured measured(rig.record(sweepDrive(15'000)), automatically);
        // It runs from 10 to 350 Hz.
        for (const std::size_t hertz : {12, 348}) {
            const std::size_t page = 15 * hertz - 1;
            QVERIFY(measured.fit.excited[page] != 0);
            QCOMPARE_LT(measured.fit.standardError[page], 2 * measured.fit.standardError[15 * 30 - 1]);
            QCOMPARE_LT(std::abs(measured.fit.x[page] - rig.truth(measured.batch->axis[page], 0, 0)),
                        4 * measured.fit.standardError[page]);
        }
    }

    void aRampHidesNoLinesOfTheNoiseOnIt()
    {
        const TestRig rig{.noise = 1e-3};
        const Measured measured(rig.record([](Noise& random) {
            Samples samples = whiteDrive(8000)(random);
            for (std::size_t i = 0; i < samples.size(); ++i)
                samples[i] += static_cast<double>(i) / 100;
            return samples;
        }),
                                automatically);
        QCOMPARE(measured.alarms().c_str(), "");
        for (std::size_t page = 0; page < 200; ++page)
            QVERIFY(measured.fit.excited[page] != 0 &&
                    std::abs(measured.fit.x[page] / rig.truth(measured.batch->axis[page], 0, 0) - 1.0) <
                        0.05);
    }

    void resolvesACrowdOfPeaksInAShortRun()
    {
        // Each is 8 lines wide, and they fill the survey's first ten windows.
        constexpr std::array lines{32.0, 44.0, 56.0, 72.0};
        const auto poleAt = [](double line) {
            return std::exp(Complex(-1.0 / 80, 2 * std::numbers::pi * line / 2000));
        };
        for (std::uint64_t seed = 1; seed <= 10; ++seed) {
            Recording recording = TestRig{.seed = seed}.record(whiteDrive(2000));
            Samples& output = recording.outputs[0].samples;
            std::ranges::fill(output, 0);
            for (const double line : lines) {
                Complex state;
                for (std::size_t i = 0; i < output.size(); ++i) {
                    state = poleAt(line) * state + recording.inputs[0].samples[i];
                    output[i] += line * state.imag();
                }
            }
            Noise random(seed, 1);
            TestRig::addNoise(output, 1e-3, random);
            const Measured measured(recording, automatically);
            double off = 0;
            double all = 0;
            for (std::size_t page = 0; page < 100; ++page) {
                const Complex back =
                    std::polar(1.0, -2 * std::numbers::pi * measured.batch->axis[page] / 1000);
                Complex truth;
                for (const double line : lines)
                    truth +=
                        line *
                        (1.0 / (1.0 - poleAt(line) * back) - 1.0 / (1.0 - std::conj(poleAt(line)) * back)) /
                        Complex(0, 2);
                off += std::norm(measured.fit.x[page] - truth);
                all += std::norm(truth);
            }
            QCOMPARE_LT(std::sqrt(off / all), 0.02);
        }
    }

    void aLongRunGetsFewerPages()
    {
        const TestRig rig;
        const Measured measured(rig.record(whiteDrive(40'000)), {.segment = 4000, .method = "local"});
        QCOMPARE(measured.fit.shape.pages, 20'000U / 11);
        QVERIFY(measured.against(rig).error < 0.01 && measured.against(rig).coverage > 0.9);
    }

    void localModelsHaveTheSameBitsEverywhere()
    {
        const Recording recording = TestRig{.size = 2, .damping = 0.004}.record(whiteDrive(5000));
        const Measured together(recording, {.method = "local"});
        withThreads(1, [&] {
            QCOMPARE(differingResults(together.fit, Measured(recording, {.method = "local"}).fit), "");
        });
        PAGEFIT_NEED_GPU();
        QCOMPARE(differingResults(together.fit, Measured(recording, {.method = "local"}, {}, "gpu").fit), "");
    }

    void usesOnlyTheChosenTime()
    {
        const TestRig rig{.settling = 500};
        Recording recording = rig.record(multisineDrive(500, 21));
        std::fill_n(recording.outputs[0].samples.begin(), 3000, 0);
        const Measured measured(recording, {.method = "auto", .time = Band{3, 99}});
        QCOMPARE(measured.batch->rowOrigins.front(), (Stretch{0, 3, 3.5}));
        QVERIFY(measured.against(rig).error < 0.01);
        QVERIFY(refusal(recording, {.time = Band{20, 30}}).contains("runs from 0 to 10 s"));
    }

    void refusesAMethodWithOneThatServes()
    {
        const Recording multisine = TestRig().record(multisineDrive(500, 8));
        const Recording hits = TestRig().record(hammerDrive(6000, {100, 3000}));
        QVERIFY(refusal(multisine, {.method = "impacts"}).contains("--method periods"));
        QVERIFY(refusal(multisine, {.method = "sines"}).contains("--method periods"));
        QVERIFY(refusal(multisine, {.segment = 512, .method = "periods"})
                    .contains("--method periods --segment auto"));
        QVERIFY(refusal(hits, {.method = "periods"}).contains("--method impacts"));
        QVERIFY(
            refusal(TestRig().record(sweepDrive(20'000)), {.method = "sines"}).contains("--method local"));
        QVERIFY(refusal(TestRig().record(whiteDrive(24)), {.method = "local"}).contains("--method segments"));
    }
};

PAGEFIT_SUITE(MethodsTest);

} // namespace pagefit

#include "methods_test.moc"
