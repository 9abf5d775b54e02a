#include "io/formats/arrays.h"
#include "io/import/import.h"
#include "io/run/run.h"
#include "tests/support/suite.h"

#include <numbers>
#include <random>

namespace pagefit {
namespace {

constexpr std::size_t skewedSamples = 2048;

/// One signal at 1 kHz, twice, each on times of its own. Its tones lie off the lines of the record.
Source skewedSource(double lateSamples)
{
    std::mt19937 random(3);
    std::uniform_real_distribution<double> uniform;
    std::vector<std::pair<double, double>> tones(1500);
    for (auto& [frequency, phase] : tones)
        std::tie(frequency, phase) = std::pair{0.48 * uniform(random), uniform(random)};
    Source source;
    for (const auto& [group, late] : {std::pair{"1", 0.0}, {"2", lateSamples}}) {
        std::vector<double> times(skewedSamples);
        std::vector<double> values(skewedSamples);
        for (std::size_t n = 0; n < skewedSamples; ++n) {
            const double step = static_cast<double>(n) + late;
            times[n] = step / 1000;
            for (const auto& [frequency, phase] : tones)
                values[n] += std::cos(2 * std::numbers::pi * (frequency * step + phase));
        }
        source.arrays.push_back(makeMemoryArray({std::string("time") + group, {skewedSamples}}, times));
        source.arrays.push_back(makeMemoryArray({std::string("x") + group, {skewedSamples}}, values));
    }
    return source;
}

Outcome solvedSkewed(double lateSamples)
{
    const RecordingChoice choice{.inputs = {"x1"}, .outputs = {"x2"}, .spectrum = {.segment = 128}};
    return run({.solver = "cpu"},
               std::make_shared<const Input>(importBatch(skewedSource(lateSamples), {.recording = choice})));
}

} // namespace

class SkewTest : public QObject {
    Q_OBJECT
private slots:
    void aKnownSkewLeavesNoPhase()
    {
        for (const double late : {0.5, -0.3, 7.0, 40.25, -12.6}) {
            const Response response = solvedSkewed(late).response;
            for (std::size_t line = 2; response.hertz[line] < 450; ++line)
                QVERIFY2(std::abs(response.x[line] - 1.0) < 2e-3,
                         qPrintable(QString("%1 at line %2").arg(late).arg(line)));
        }
    }

    void clocksThatDisagreeAreReported()
    {
        QCOMPARE(std::ranges::count(solvedSkewed(1e6).findings(), FindingKind::DoubtfulRate, &Finding::kind),
                 1);
    }
};

PAGEFIT_SUITE(SkewTest);

} // namespace pagefit

#include "skew_test.moc"
