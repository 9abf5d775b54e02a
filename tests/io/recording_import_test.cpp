#include "compute/pages/places.h"
#include "io/files/staged_files.h"
#include "io/files/text.h"
#include "io/formats/arrays.h"
#include "io/formats/open_source.h"
#include "io/import/recording/import_recording.h"
#include "io/import/recording/samples.h"
#include "io/import/recording/time_stamps.h"
#include "io/results/example.h"
#include "tests/io/recording_files.h"
#include "tests/support/suite.h"

#include <fmt/ranges.h>

#include <numeric>

namespace pagefit {
namespace {

/// Each element is its place in storage, times `step`.
std::shared_ptr<Array> countingArray(ArrayInfo info, double step = 1)
{
    std::vector<double> values(info.size());
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = static_cast<double>(i) * step;
    if (info.file.empty())
        info.file = "rig.mat";
    return makeMemoryArray(std::move(info), std::move(values));
}

Source sourceWithUAndY(std::vector<std::shared_ptr<Array>> more = {})
{
    more.insert(more.end(), {countingArray({"u", {64}}), countingArray({"y", {64}})});
    return {.arrays = std::move(more)};
}

std::shared_ptr<Array> scalarNamed(const std::string& name, double value, const std::string& unit = {})
{
    return makeMemoryArray({.name = name, .shape = {1, 1}, .unit = unit, .file = "rig.mat"}, {value});
}

RecordingPlan planOfUAndY(const Source& source, std::optional<double> rate = {})
{
    return planRecording(source, {.inputs = {"u"}, .outputs = {"y"}, .rate = rate});
}

QString planRefusal(const Source& source, const RecordingChoice& choice = {{"u"}, {"y"}})
{
    return recordingRefusal([&] { std::ignore = planRecording(source, choice); });
}

std::vector<double> samplesNamed(const Source& source, const std::string& name,
                                 const std::vector<std::string>& axes = {})
{
    const std::vector<RecordedChannel> channels = findChannels(source, {&name, 1}, axes);
    const Buffer<double> last = readChannels(channels, channels.back().samples()).back();
    return {last.begin(), last.end()};
}

QString allNotes(const std::vector<std::string>& notes)
{
    return QString::fromStdString(fmt::format("{}", fmt::join(notes, " ")));
}

std::vector<double> printedStamps(double rate, const std::string& form, double start = 0)
{
    std::vector<double> stamps(20'000);
    for (std::size_t i = 0; i < stamps.size(); ++i) {
        const double time = start + static_cast<double>(i) / rate;
        stamps[i] =
            form == "float" ? static_cast<float>(time) : *parseNumber(fmt::format(fmt::runtime(form), time));
    }
    return stamps;
}

} // namespace

class RecordingImportTest : public QObject {
    Q_OBJECT
private slots:
    void axesBecomeTimeChannelsAndRuns()
    {
        const Source source{.arrays = {countingArray({"c", {4, 3, 2, 2}}),
                                       countingArray({"f", {4, 3, 2, 2}, true}),
                                       countingArray({"w", {2, 5}})}};
        QCOMPARE(samplesNamed(source, "c[2]"),
                 (std::vector<double>{4, 16, 28, 40, 5, 17, 29, 41, 6, 18, 30, 42, 7, 19, 31, 43}));
        QCOMPARE(samplesNamed(source, "f[1-2]"),
                 (std::vector<double>{4, 5, 6, 7, 28, 29, 30, 31, 16, 17, 18, 19, 40, 41, 42, 43}));
        QCOMPARE(samplesNamed(source, "w"), (std::vector<double>{5, 6, 7, 8, 9}));
        QCOMPARE(samplesNamed(source, "w", {"run", "time"}).size(), 10U);
        QCOMPARE(listChannels(source, {}).at(4).typedName, "f[2]");
        QVERIFY(planRefusal(source, {{"w[3]"}, {"c"}}).contains("has channels 1 to 2"));
        QVERIFY(planRefusal(source, {.inputs = {"w"}, .outputs = {"c"}, .axes = {"time", "run"}})
                    .contains("4×3×2×2"));
    }

    void aNameMayHoldBrackets()
    {
        QCOMPARE(samplesNamed({.arrays = {countingArray({"ai[2]", {4}})}}, "ai[2]").size(), 4U);
    }

    void filesStackAsRunsOnlyWhenAsked()
    {
        Source source;
        for (const std::string stem : {"one", "two"})
            for (const std::string name : {":u", ":y"})
                source.arrays.push_back(countingArray({.name = stem + name,
                                                       .shape = {stem == "one" ? 64U : 70U},
                                                       .step = 0.5,
                                                       .file = stem + ".wav"}));
        QVERIFY(planRefusal(source).contains("'*:"));
        const RecordingPlan plan = planRecording(source, {{"*:u"}, {"*:y"}});
        QCOMPARE(plan.size.runs, 2U);
        QCOMPARE(plan.size.lengths, (std::vector<std::size_t>{64, 70}));
        const Buffer<double> samples = readChannels(plan.channels, plan.size.samples).front();
        QVERIFY(std::isfinite(samples[63] + samples[139]) && std::isnan(samples[64]));
        QVERIFY(planRefusal(source, {{"one:u"}, {"two:y"}})
                    .contains("has 64 samples, and 'two:y' in two.wav has 70"));
    }

    void findsTheRate()
    {
        const auto timeColumn = [](const std::string& name, const std::string& unit, double step) {
            return countingArray({.name = name, .shape = {64, 1}, .unit = unit}, step);
        };
        QCOMPARE(planOfUAndY(sourceWithUAndY(), 100).size.rate, 100.0);
        QCOMPARE(planOfUAndY(sourceWithUAndY({timeColumn("Time", "", 0.002)})).size.rate, 500.0);
        QCOMPARE(planOfUAndY(sourceWithUAndY({timeColumn("t", "ms", 2)})).size.rate, 500.0);
        QCOMPARE(planOfUAndY(sourceWithUAndY({timeColumn("time_us", "", 400)})).size.rate, 2500.0);
        QCOMPARE(planOfUAndY(sourceWithUAndY({scalarNamed("Fs", 1280)})).size.rate, 1280.0);
        QCOMPARE(planOfUAndY(sourceWithUAndY({scalarNamed("Ts", 0.01)}), 50).size.rate, 50.0);
        QCOMPARE(planOfUAndY(sourceWithUAndY({scalarNamed("dt", 0.5, "ms")})).size.rate, 2000.0);
        QCOMPARE(planOfUAndY(sourceWithUAndY({scalarNamed("fs", 2, "kHz")})).size.rate, 2000.0);
        // Ticks of an unknown clock, and a torque.
        QCOMPARE(
            planOfUAndY(sourceWithUAndY({timeColumn("time", "", 400), scalarNamed("fs", 2500)})).size.rate,
            2500.0);
        QCOMPARE(planOfUAndY(sourceWithUAndY({timeColumn("time", "", 400)}), 2500).size.rate, 2500.0);
        QVERIFY(planRefusal(sourceWithUAndY({timeColumn("time", "", 400)})).contains("has no unit"));
        QVERIFY(planRefusal(sourceWithUAndY({timeColumn("T", "Nm", 0.1)})).contains("--rate"));
        const SampleClock given = planOfUAndY(sourceWithUAndY({timeColumn("time", "", 0.002)}), 600).clock;
        QVERIFY(given.rate == 600 && given.findings.at(0).kind == FindingKind::DoubtfulRate);
        VERIFY_CONTAINS(QString::fromStdString(given.findings[0].message), "has 500 Hz");
    }

    void refusesChannelsThatDoNotBelongTogether()
    {
        const auto timed = [](const std::string& name, double step, double start = 0) {
            return countingArray({.name = name, .shape = {64}, .step = step, .start = start});
        };
        QVERIFY(
            planRefusal({.arrays = {timed("u", 0.01), timed("y", 0.02)}}).contains("differ in sample rate"));
        QVERIFY(allNotes(planOfUAndY({.arrays = {timed("u", 0.01), timed("y", 0.01, 0.03)}}).notes)
                    .contains("starts 0.03 s after"));
        QVERIFY(planRefusal(sourceWithUAndY(), {{"u"}, {"u"}}).contains("twice"));
        QVERIFY(planRefusal(sourceWithUAndY(), {{"u"}}).contains("u, y"));
        QVERIFY(planRefusal(sourceWithUAndY({timed("v", 1)}), {{"u", "v"}, {"y"}, {"u"}})
                    .contains("for each input"));
        QVERIFY(
            planRefusal(sourceWithUAndY({countingArray({.name = "psd", .shape = {64}, .spectrum = true})}),
                        {{"u"}, {"psd"}})
                .contains("spectrum"));
    }

    void roundedStampsAreEvenButGapsAreNot_data()
    {
        QTest::addColumn<double>("rate");
        QTest::addColumn<QString>("form");
        QTest::addColumn<double>("start");
        QTest::newRow("exact") << 1000.0 << "{:.3f}" << 0.0;
        QTest::newRow("four decimals") << 2560.0 << "{:.4f}" << 0.0;
        QTest::newRow("milliseconds") << 300.0 << "{:.3f}" << -2.0;
        QTest::newRow("six digits") << 1024.0 << "{:g}" << 0.0;
        QTest::newRow("single precision") << 51200.0 << "float" << 20.0;
        QTest::newRow("since 1970") << 20000.0 << "{}" << 1.7e9;
    }

    void roundedStampsAreEvenButGapsAreNot()
    {
        QFETCH(double, rate);
        QFETCH(QString, form);
        QFETCH(double, start);
        const std::vector<double> stamps = printedStamps(rate, form.toStdString(), start);
        QCOMPARE(fitTimeStamps(stamps).sampling, Sampling::Even);
        QCOMPARE(1 / fitTimeStamps(stamps).step, rate);
        for (const int lost : {1, 10'000, 19'990}) {
            std::vector<double> gapped = stamps;
            gapped.erase(gapped.begin() + lost);
            QCOMPARE(fitTimeStamps(gapped).sampling, Sampling::Uneven);
            QCOMPARE(fitTimeStamps(gapped).odd, static_cast<std::size_t>(lost));
        }
    }

    void jitterAndCoarseStampsAreToldApart()
    {
        std::vector<double> stamps = printedStamps(1000, "{}");
        stamps[500] += 1.234567e-4;
        QCOMPARE(fitTimeStamps(stamps).sampling, Sampling::Jittered);
        std::vector<double> slowed = stamps;
        for (std::size_t i = 10'000; i < slowed.size(); ++i)
            slowed[i] += 0.1 * (stamps[i] - stamps[10'000]);
        QCOMPARE(fitTimeStamps(slowed).sampling, Sampling::Uneven);
        stamps[500] = std::nan("");
        QCOMPARE(fitTimeStamps(stamps).odd, 500U);
        QCOMPARE(fitTimeStamps(printedStamps(2560, "{:.3f}")).sampling, Sampling::Coarse);
        QCOMPARE(fitTimeStamps(std::vector<double>(9, 1.0)).sampling, Sampling::Uneven);
    }

    void saysWhatWasChosenAndWhatIsOdd()
    {
        std::vector<double> holed(64, 1);
        holed[20] = std::nan("");
        const Source source{.arrays = {countingArray({"u", {64}}, 0), makeMemoryArray({"y", {64}}, holed)}};
        const Input imported = importBatch(
            source, {.recording = RecordingChoice{
                         .inputs = {"u"}, .outputs = {"y"}, .rate = 8, .spectrum = {.method = "segments"}}});
        QCOMPARE(imported.settings.recording->spectrum.segment.value_or(0), 16U);
        for (const char* phrase :
             {"7 segments of 16 samples", "Hann", "50% overlap", "0.5 Hz apart", "sample 21 (rows 2-3)"})
            QVERIFY2(allNotes(imported.notes).contains(phrase), phrase);
        QCOMPARE(imported.batch.findings.at(0).headline, "'u' is dead.");
    }

    void aRowSaysWhenItWasRecorded()
    {
        Batch batch;
        batch.rowOrigins = {{0, -1e-9, 1.28}, {1, 1.7e9 + 0.0512, 1.7e9 + 0.1024}, {2, 2000, 4000}};
        QCOMPARE(describeRowOrigin(batch, 0), "run 1, 0 to 1.28 s");
        QCOMPARE(describeRowOrigin(batch, 1), "run 2, 1700000000.0512 to 1700000000.1024 s");
        QCOMPARE(describeRowOrigin(batch, 2), "run 3, 2000 to 4000 s");
        QVERIFY(describeRowOrigin({}, 0).empty());
    }

    void keepsToAMemoryLimit()
    {
        // Each channel has 64 samples of 8 bytes, and 7 spectra of 9 lines of 16 bytes.
        constexpr std::size_t needed = 2 * (64 * 8 + 7 * 9 * 16);
        const ImportSettings settings{
            .recording = RecordingChoice{
                .inputs = {"u"}, .outputs = {"y"}, .rate = 8, .spectrum = {.method = "segments"}}};
        QCOMPARE(importBatch(sourceWithUAndY(), settings, {}, needed).batch.shape, (Shape{7, 1, 1, 9}));
        QVERIFY(recordingRefusal([&] {
                    std::ignore = importBatch(sourceWithUAndY(), settings, {}, needed - 1);
                }).contains("less overlap (--overlap)"));
        // The outlier search adds 9 bytes for each segment and line.
        constexpr std::size_t searching = needed + 7 * 9 * 9;
        QCOMPARE(importBatch(sourceWithUAndY(), settings, {}, searching, 9).batch.shape.rows, 7U);
        QVERIFY_THROWS_EXCEPTION(
            InputError, std::ignore = importBatch(sourceWithUAndY(), settings, {}, searching - 1, 9));
    }

    void theExampleReadsBackFromItsFile()
    {
        const LoopExample example({10, 2, 2, 33}, 5);
        const ScratchFolder folder;
        StagedFiles files;
        writeDataset(files, folder / "loop.mat", example.dataset());
        files.commit();
        const Batch read =
            importBatch(openSource({folder / "loop.mat"}), {.recording = example.choice()}).batch;
        const Batch made = importBatch(example.source(), {.recording = example.choice()}).batch;
        QCOMPARE(read.shape, (Shape{10, 2, 2, 33}));
        QCOMPARE(read.outputs, made.outputs);
        QVERIFY(read.axis == made.axis && read.a == made.a && read.b == made.b && read.z == made.z &&
                !read.z.empty());
    }
};

PAGEFIT_SUITE(RecordingImportTest);

} // namespace pagefit

#include "recording_import_test.moc"
