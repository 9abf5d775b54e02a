#include "compute/estimate/card_fft.h"
#include "compute/estimate/many_samples.h"
#include "compute/estimate/real_fft.h"
#include "compute/examples/simulated_loop.h"
#include "compute/pages/page_block.h"
#include "compute/structure/unmerged.h"
#include "tests/compute/stand_in_card.h"
#include "tests/compute/test_rig.h"
#include "tests/support/suite.h"

#include <numeric>

namespace pagefit {

/// What a card makes of a recording, against what the host does.
class CardSpectraTest : public QObject {
    Q_OBJECT

    std::shared_ptr<CardQueue> m_card;
    StandInCard* m_standIn = nullptr; ///< null for a real one

    [[nodiscard]] Recording onCard(Recording recording) const
    {
        const std::vector<SampleArray> sent = sendTo(m_card, recording.allSamples());
        auto next = sent.begin();
        for (auto* role : {&recording.inputs, &recording.outputs, &recording.references})
            for (TimeSeries& series : *role)
                series.samples = *next++;
        return recording;
    }

    /// The greatest difference over the greatest value. NaN must meet NaN.
    template <class Values>
    static double distance(const Values& found, const Values& expected)
    {
        double apart = found.size() == expected.size() ? 0 : HUGE_VAL;
        double size = 1e-300;
        for (std::size_t index = 0; index < std::min(found.size(), expected.size()); ++index) {
            const double own = std::abs(expected[index]);
            if (std::isfinite(own) != std::isfinite(std::abs(found[index])))
                return HUGE_VAL;
            apart = std::fmax(apart, std::abs(found[index] - expected[index]));
            size = std::isfinite(own) ? std::max(size, own) : size;
        }
        return apart / size;
    }

    static Pages pagesOf(const Batch& batch)
    {
        Pages pages;
        withBlock(batch, {0, batch.shape.pages}, [&](const PageBlock& block) { pages = denseCopy(block); });
        return pages;
    }

    static QString findingsOf(const Fit& fit)
    {
        QString all;
        for (const Finding& finding : fit.summary.findings)
            all += QString::fromStdString(finding.headline) +
                   QString::number(static_cast<int>(finding.severity));
        return all;
    }

    void compare(const Recording& recording, SpectrumSettings settings, const FitOptions& options = {},
                 const char* alarm = "") const
    {
        settings.processor = Processor::Cpu;
        const Measured host(recording, settings, options);
        settings.processor = Processor::Gpu;
        const Measured card(onCard(recording), settings, options, m_standIn != nullptr ? "cpu" : "gpu");
        QCOMPARE(card.batch->provenance->method, host.batch->provenance->method);
        QCOMPARE(card.batch->axis, host.batch->axis);
        QCOMPARE(findingsOf(card.fit), findingsOf(host.fit));
        QVERIFY2(card.alarms().find(alarm) != std::string::npos, card.alarms().c_str());
        QVERIFY(card.fit.excited == host.fit.excited);
        QVERIFY(card.fit.status == host.fit.status);
        QVERIFY(card.fit.freedom == host.fit.freedom);
        const Pages pages = pagesOf(*card.batch);
        const Pages expected = pagesOf(*host.batch);
        // Rounding differs, or else the card has done nothing.
        QVERIFY(pages.a != expected.a);
        QCOMPARE_LT(distance(pages.a, expected.a), 1e-13);
        QCOMPARE_LT(distance(pages.b, expected.b), 1e-7);
        QCOMPARE_LT(distance(card.fit.x, host.fit.x), 1e-7);
        QCOMPARE_LT(distance(card.fit.standardError, host.fit.standardError), 1e-7);
        QCOMPARE_LT(distance(card.fit.relres, host.fit.relres), 1e-7);
        QCOMPARE_LT(distance(card.fit.columnNorm, host.fit.columnNorm), 1e-10);
        QCOMPARE_LT(distance(card.fit.onReferences, host.fit.onReferences), 1e-7);
    }

    static inline const SpectrumSettings locally{.method = "local"};

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<bool>("real");
        QTest::newRow("stand-in") << false;
        QTest::newRow("gpu") << true;
    }

    void init()
    {
        QFETCH_GLOBAL(bool, real);
        const auto standIn = real ? nullptr : std::make_shared<StandInCard>();
        m_standIn = standIn.get();
        m_card = real ? openCardQueue({}) : standIn;
        if (!m_card)
            QSKIP(gpuStatus().reason.c_str());
    }

    void transformsAgreeWithFftwThereAndBack()
    {
        QVERIFY(!cardTransforms(std::size_t{2} * 131));
        Noise random(1, 0);
        // The last rows do not fit into one block.
        for (const std::size_t length : {4, 5, 6, 8, 16, 32, 64, 105, 254, 1000, 1331, 8192, 30030, 720000}) {
            QVERIFY(cardTransforms(length));
            constexpr std::size_t rows = 3;
            const std::size_t lines = length / 2 + 1;
            const Samples samples = whiteDrive(rows * length)(random);
            Buffer<Complex> expected(rows * lines);
            Samples centred(samples.size());
            const auto prepared = makeFftArray<double>(length);
            const auto own = makeFftArray<Complex>(lines);
            for (std::size_t row = 0; row < rows; ++row) {
                std::copy_n(&samples[row * length], length, prepared.get());
                RealFft(length).run(prepared.get(), own.get());
                std::copy_n(own.get(), lines, &expected[row * lines]);
                for (std::size_t at = row * length; at < (row + 1) * length; ++at)
                    centred[at] = samples[at] - own[0].real() / static_cast<double>(length);
            }
            const auto given = m_card->put(samples);
            const auto spectra = m_card->allocate<Complex>(expected.size());
            const std::array<const double*, rows> starts{given.get(), given.get() + length,
                                                         given.get() + 2 * length};
            transformOnCard(*m_card, starts, length, {}, {spectra.get(), 1, lines});
            Buffer<Complex> found(expected.size());
            m_card->get(spectra.get(), found);
            QCOMPARE_LT(distance(found, expected), 1e-13);

            transformBackOnCard(*m_card, spectra.get(), lines, rows, length, 1 / static_cast<double>(length),
                                given.get(), length);
            Samples back(samples.size());
            m_card->get(given.get(), back);
            QCOMPARE_LT(distance(back, centred), 1e-13);
        }
    }

    void samplesAreTakenApartAsTheyLie()
    {
        // Two runs of five samples of three channels, in single precision, and backwards in time.
        std::vector<float> given(30);
        std::iota(given.begin(), given.end(), 0.5F);
        const auto memory = m_card->put(given);
        const ForeignArray numbers{memory.get() + 24, Element::Float32, -24, 8, 1, {2}, {4}};
        const std::vector<SampleArray> series = copyOnCard(m_card, numbers, {5, 3, 0, 2}, nullptr);
        QCOMPARE(series.size(), 3U);
        for (std::size_t channel = 0; channel < 3; ++channel)
            for (std::size_t at = 0; at < 10; ++at)
                QCOMPARE(series[channel][at], given[24 - at % 5 * 6 + channel * 2 + at / 5]);
    }

    void levelsAreTheHosts()
    {
        Recording recording = TestRig{.size = 3}.record(whiteDrive(40'000));
        for (double& sample : recording.inputs[0].samples)
            sample = std::round(std::clamp(sample, -1.0, 1.5) * 8);
        std::ranges::fill(recording.inputs[1].samples, 3);
        std::fill_n(recording.inputs[2].samples.begin(), 30'000, 0);
        std::ranges::fill(recording.outputs[0].samples, NAN);
        recording.outputs[1].samples[0] = HUGE_VAL;
        recording.outputs[1].samples[39'999] = NAN;
        const auto numbers = [](const Levels& one) {
            std::vector<double> all{one.median, one.noise, one.jitter, one.step};
            for (const Extreme& end : {one.low, one.high})
                all.insert(all.end(), {end.value, 1.0 * end.count, 1.0 * end.adjacent, 1.0 * end.nextCount});
            all.insert(all.end(), {1.0 * one.nonFinite, 1.0 * one.distinct});
            return all;
        };
        const std::vector<Levels> expected = measureLevels(recording.allSamples());
        const std::vector<Levels> found = measureLevels(onCard(recording).allSamples());
        QCOMPARE(expected[0].low.count,
                 static_cast<std::size_t>(std::ranges::count(recording.inputs[0].samples, -8)));
        QCOMPARE(expected[0].high.nextCount,
                 static_cast<std::size_t>(std::ranges::count(recording.inputs[0].samples, 11)));
        for (std::size_t channel = 0; channel < expected.size(); ++channel)
            QCOMPARE(distance(numbers(found[channel]), numbers(expected[channel])), 0.0);
    }

    void randomSegmentsAreTheHosts()
    {
        Noise random(7, 0);
        const auto below = [&](std::size_t limit) {
            return static_cast<std::size_t>(random.uniform() * limit);
        };
        for (std::uint64_t seed = 0; seed < 12; ++seed) {
            SpectrumSettings settings{16 + below(400), 0.7 * random.uniform(), static_cast<Window>(seed % 4),
                                      static_cast<Detrend>(seed % 3), "segments"};
            while (!cardTransforms(*settings.segment))
                ++*settings.segment;
            const TestRig rig{.size = 1 + below(3), .runs = 1 + below(3), .seed = seed};
            compare(rig.record(whiteDrive(6000 + below(3000))), settings);
        }
    }

    void randomLocalModelsAreTheHosts()
    {
        for (std::uint64_t seed = 0; seed < 4; ++seed) {
            const TestRig rig{.size = 1 + seed % 3, .runs = 1 + seed % 2 * 2, .damping = 0.005, .seed = seed};
            compare(rig.record(whiteDrive(1875 + 375 * seed)), locally);
        }
        compare(TestRig{.delay = 200}.record(whiteDrive(4296)), locally);
        compare(TestRig().record(sweepDrive(4000)), automatically);
        compare(TestRig().record(sweepDrive(3000, 500)), automatically);
        compare(TestRig().record(whiteDrive(40'001)), {.segment = 512, .method = "local"});
    }

    void localModelsGoRoundGapsAndExcludedRows()
    {
        Recording recording = TestRig().record(whiteDrive(8192));
        std::fill_n(recording.outputs[0].samples.begin() + 3072, 128, NAN);
        compare(recording, locally);
        compare(TestRig().record(whiteDrive(8192)), locally, {.excludedRows = {20}});
    }

    void closedLoopsAreTheHosts()
    {
        const Recording recording = SimulatedLoop{.samples = 4000}.record();
        compare(recording, bySegments);
        compare(recording, locally);
    }

    void theSamplesAreStillTested()
    {
        const Recording sound = TestRig{.size = 2}.record(whiteDrive(16'384));
        Recording faulty = sound;
        for (double& sample : faulty.outputs[1].samples)
            sample = std::clamp(sample, -0.7, 0.7);
        compare(faulty, bySegments, {}, "clipping");
        std::ranges::fill(faulty.outputs[1].samples, 0.1);
        compare(faulty, bySegments, {}, "dead-channel");
        for (std::size_t at = 0; at < sound.samples; ++at)
            faulty.outputs[1].samples[at] = sound.outputs[1].samples[at / 4 * 4];
        compare(faulty, bySegments, {}, "held-channel");
        faulty = sound;
        faulty.outputs[0].samples[9000] = NAN;
        compare(faulty, bySegments, {}, "non-finite");
        compare(TestRig{.noise = 0.003, .cubic = 0.1}.record(whiteDrive(16'384)), bySegments, {},
                "distortion");
    }

    void runsAtOtherPointsAreStillFound()
    {
        const TestRig rig{.size = 3};
        Recording recording{TestRig::rate, 8192, 3, 0, {{}}, {{}}};
        Noise random(1, 0);
        for (std::size_t run = 0; run < recording.runs; ++run) {
            const Samples force = whiteDrive(recording.samples)(random);
            const Samples none(recording.samples, 0.0);
            std::ranges::copy(force, std::back_inserter(recording.inputs[0].samples.own()));
            std::ranges::copy(rig.respond({force, none, none}, run),
                              std::back_inserter(recording.outputs[0].samples.own()));
        }
        const Estimate made =
            estimated(onCard(recording), {.segment = 512, .method = "segments", .processor = Processor::Gpu});
        QVERIFY(made.batch.view);
        QVERIFY(findUnmergedPoints(made.batch));
    }

    void soundOutputsStayOnTheCard()
    {
        if (m_standIn == nullptr)
            QSKIP("Only the stand-in counts its transfers.");
        Recording recording = TestRig().record(whiteDrive(400'000));
        recording.outputs.resize(8, recording.outputs.front());
        const Estimate made = estimated(
            onCard(recording), {.segment = 16384, .method = "segments", .processor = Processor::Gpu});
        QVERIFY(made.batch.b.empty());
        // The drive, and the probes of each channel.
        QCOMPARE_LT(m_standIn->fetchedBytes.load(), 2 * recording.samples * sizeof(double));
    }

    void aLongDriveOfNoiseIsOnlyGlimpsed()
    {
        Recording recording = TestRig().record(whiteDrive(1'500'001));
        const SpectrumSettings settings{.segment = 4096, .method = "segments", .processor = Processor::Gpu};
        const Recording sent = onCard(recording);
        QVERIFY(estimated(sent, settings).batch.findings.empty());
        QVERIFY(!sent.inputs[0].samples.isOnHost());

        const Progress progress;
        const Study glimpsing(std::make_shared<Recording>(onCard(recording)), settings, SIZE_MAX, progress);
        const Drive& drive = glimpsing.drives.front();
        QVERIFY(drive.samples == nullptr);
        // Those in between come to the host when they are read.
        for (std::size_t at = 0; at < recording.samples; at += 1000)
            QVERIFY(drive.recorded(at) == recording.inputs[0].samples[at]);

        for (std::size_t at = 3000; at < recording.samples; ++at)
            recording.inputs[0].samples[at] = recording.inputs[0].samples[at - 3000];
        const std::vector<Finding> findings = estimated(onCard(recording), settings).batch.findings;
        QCOMPARE(std::ranges::count(findings, FindingKind::Periodic, &Finding::kind), 1);
    }

    void distortionIsTheHosts()
    {
        Recording recording = TestRig{.noise = 0.003, .cubic = 0.1}.record(whiteDrive(16'384));
        for (std::size_t at = 0; at < recording.samples; ++at)
            recording.outputs[0].samples[at] += 1e-4 * static_cast<double>(at);
        const auto effectOn = [](const Recording& samples, Processor processor) {
            const std::vector<Finding> findings =
                estimated(samples, {.segment = 945, .method = "segments", .processor = processor})
                    .batch.findings;
            return findings.size() == 1 ? findings.front().effect.value_or(0) : 0;
        };
        const double expected = effectOn(recording, Processor::Cpu);
        QCOMPARE_GT(expected, 0.01);
        QCOMPARE_LT(std::abs(effectOn(onCard(recording), Processor::Gpu) - expected), 1e-10);
    }

    void theHostTakesOverFromAFullOrFailingCard()
    {
        if (m_standIn == nullptr)
            QSKIP("Only the stand-in fails on request.");
        const Recording recording = TestRig().record(whiteDrive(4096));
        const Batch expected =
            estimated(recording, {.method = "segments", .processor = Processor::Cpu}).batch;
        const SpectrumSettings insisting{.method = "segments", .processor = Processor::Gpu};
        m_standIn->broken = true;
        QVERIFY_THROWS_EXCEPTION(GpuError, std::ignore = estimated(onCard(recording), insisting));
        m_standIn->rate = 1e15;
        QVERIFY(estimated(onCard(recording), bySegments).batch.b == expected.b);
        m_standIn->memory = 1000;
        QVERIFY(estimated(onCard(recording), insisting).batch.b == expected.b);
    }
};

PAGEFIT_SUITE(CardSpectraTest);

} // namespace pagefit

#include "card_spectra_test.moc"
