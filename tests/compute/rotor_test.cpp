#include "compute/base/errors.h"
#include "compute/examples/noise.h"
#include "compute/examples/simulated_loop.h"
#include "compute/examples/simulated_rotor.h"
#include "compute/fit/fitter.h"
#include "compute/response/loop.h"
#include "compute/rotation/tones.h"
#include "compute/series/assignment.h"
#include "compute/series/tracks.h"
#include "tests/compute/estimated.h"
#include "tests/support/suite.h"

#include <numbers>

namespace pagefit {
namespace {

/// Of the root mean square, in the first output.
double distanceBetween(const Recording& first, const Recording& second)
{
    double sum = 0;
    for (std::size_t sample = 0; sample < first.outputs[0].samples.size(); ++sample)
        sum += std::pow(first.outputs[0].samples[sample] - second.outputs[0].samples[sample], 2);
    return std::sqrt(sum / static_cast<double>(first.outputs[0].samples.size()));
}

std::optional<WithoutTones> withoutTones(const Recording& recording)
{
    const SpectrumSettings settings;
    const Progress progress;
    Study study(std::make_shared<const Recording>(recording), settings, SIZE_MAX, progress);
    return removeTones(study);
}

Response responseOfRecording(const Recording& recording, const SpectrumSettings& settings,
                             const FitOptions& options = {})
{
    const auto batch = std::make_shared<const Batch>(estimated(recording, settings).batch);
    return responseOf(*batch, std::make_shared<const Fit>(Fitter(batch, "cpu").fit(options)));
}

/// From an open loop on whole hertz, with noise on its sensitivity.
LoopAxis axisOfOpenLoop(int lowest, int highest, double noise, std::uint64_t seed, const auto& openLoop)
{
    Noise random(seed, 0);
    std::vector<double> hertz;
    std::vector<Complex> x;
    for (int line = lowest; line <= highest; ++line) {
        hertz.push_back(line);
        x.push_back(1.0 / (1.0 + openLoop(Complex(0, line))) + noise * random.complexNormal());
    }
    return loopOf(makeResponse(hertz, 1, 1, x, std::vector(seed % 2 == 0 ? x.size() : 0, noise)))
        .value_or(Loop())
        .axes.at(0);
}

Mode modeWith(double frequency, std::vector<Complex> shape, double error = 0.01)
{
    Mode mode{.pole = {-1, frequency},
              .frequency = frequency,
              .damping = 0.01,
              .frequencyError = error,
              .dampingError = 1e-4};
    mode.shape = std::move(shape);
    mode.participation = {1};
    return mode;
}

MemberModes memberWith(double value, std::vector<Mode> modes)
{
    std::ranges::sort(modes, {}, &Mode::frequency);
    MemberModes member{value, modes};
    for (const Mode& mode : modes)
        member.whirls.push_back(mode.shape.size() == 2 ? whirlOf(mode.shape, std::array{Plane{0, 1}})
                                                       : Whirl::None);
    return member;
}

} // namespace

class RotorTest : public QObject {
    Q_OBJECT

private slots:
    void tonesAreTakenOut_data()
    {
        QTest::addColumn<double>("speed");
        QTest::addColumn<double>("drift");
        QTest::addColumn<bool>("onLine");
        QTest::newRow("between lines") << 5430.0 << 0.0 << false;
        QTest::newRow("on a line") << 6000.0 << 0.0 << true;
        QTest::newRow("near a line") << 2703.0 << 0.0 << true;
        QTest::newRow("speeding up") << 7470.0 << 0.004 << false;
    }
    void tonesAreTakenOut()
    {
        QFETCH(double, speed);
        QFETCH(double, drift);
        QFETCH(bool, onLine);
        const Recording balanced = SimulatedRotor{speed, 1, 0}.record();
        Recording recording = SimulatedRotor{speed, 1, 1, drift}.record();
        recording.speed.reset();
        const WithoutTones mended = withoutTones(recording).value_or(WithoutTones{recording});
        QCOMPARE_LT(std::abs(60 * mended.rotation.hertz / speed - 1), 1e-3);
        QCOMPARE(mended.rotation.orders, (std::vector{1, 2}));
        QCOMPARE_LT(distanceBetween(mended.recording, balanced), 0.04 * distanceBetween(recording, balanced));
        QCOMPARE(
            std::ranges::any_of(mended.rotation.spoilt, [&](Band line) { return line.holds(speed / 60); }),
            onLine);
        QVERIFY(!withoutTones(balanced));
    }

    void unbalanceMovesNoPeak()
    {
        const auto peakWith = [](double unbalance, Tones tones) {
            SpectrumSettings settings{.method = "periods"};
            settings.tones = tones;
            const Response response =
                responseOfRecording(SimulatedRotor{4200, 1, unbalance}.record(), settings);
            return loopOf(*response.sensitivity).value_or(Loop()).singularPeak.value;
        };
        const double right = peakWith(0, Tones::Remove);
        QCOMPARE_LT(std::abs(peakWith(5, Tones::Remove) / right - 1), 0.01);
        QCOMPARE_GT(peakWith(5, Tones::Keep), 2 * right);
    }

    void neitherAResonanceNorHumIsARotor()
    {
        for (const std::uint64_t seed : {1, 2, 3}) {
            Recording recording = SimulatedLoop{2, 30000, seed}.record();
            QVERIFY(!withoutTones(recording));
            for (TimeSeries& series : recording.outputs)
                for (std::size_t sample = 0; sample < recording.samples; ++sample)
                    series.samples[sample] +=
                        std::sin(2 * std::numbers::pi * 50.02 * recording.secondsAt(sample));
            QVERIFY(!withoutTones(recording));
            recording.speed = 3000;
            QVERIFY(withoutTones(recording));
        }
    }

    void aReferenceAtTheSensorGivesTheSameLoop_data()
    {
        QTest::addColumn<QString>("method");
        QTest::addColumn<bool>("setPoint");
        QTest::newRow("segments") << "segments" << false;
        QTest::newRow("local") << "local" << false;
        QTest::newRow("set point") << "segments" << true;
    }
    void aReferenceAtTheSensorGivesTheSameLoop()
    {
        QFETCH(QString, method);
        QFETCH(bool, setPoint);
        // L = 0.5 / (z - 1) has a phase margin of acos(0.25).
        Recording recording{
            .rate = 1000, .samples = 16384, .inputs = {{}}, .outputs = {{}}, .references = {{}}};
        Noise noise(1, 0);
        double state = 0;
        for (std::size_t sample = 0; sample < recording.samples; ++sample) {
            const double injected = noise.normal();
            recording.references[0].samples.own().push_back(setPoint ? -injected : injected);
            recording.outputs[0].samples.own().push_back(state + 0.02 * noise.normal());
            recording.inputs[0].samples.own().push_back(
                -0.5 * (recording.outputs[0].samples.own().back() + injected));
            state += recording.inputs[0].samples.own().back();
        }
        for (const Injection injection : {Injection::Sensor, Injection::SetPoint}) {
            FitOptions options;
            options.injection = injection;
            Response response = responseOfRecording(recording, {.method = method.toStdString()}, options);
            const Loop loop = loopOf(*response.sensitivity).value_or(Loop());
            judgeLoop(response, loop, std::array<std::string, 1>{"r"});
            const bool right = setPoint == (injection == Injection::SetPoint);
            QCOMPARE(std::ranges::count(response.findings, FindingKind::MisplacedReference, &Finding::kind),
                     right ? 0 : 1);
            QVERIFY(!right || std::abs(loop.axes.at(0).phaseMargin.value_or(LoopFigure()).value - 75.52) < 1);
        }
    }

    void aPhaseThatOnlyNearsHalfATurnGivesNoGainMargin()
    {
        double squares = 0;
        for (std::uint64_t seed = 0; seed < 20; ++seed) {
            const LoopAxis axis = axisOfOpenLoop(1, 2000, 0.005, seed, [](Complex s) {
                return 50.0 * (s + 50.0 / 3) / (s * s * (1.0 + s / 150.0));
            });
            QVERIFY(!axis.gainMargin && !axis.lowGainMargin);
            const LoopFigure margin = axis.phaseMargin.value_or(LoopFigure());
            squares += std::pow((margin.value - 53.13) / margin.error, 2);
        }
        QVERIFY2(squares > 20 * 0.3 && squares < 20 * 3, qPrintable(QString::number(squares)));
    }

    void aBandAboveTheCrossoverGivesNoMargin()
    {
        const auto withResonance = [](Complex s) {
            return 60.0 / s + 0.1 / (1.0 + 0.02 * s / 400.0 + s * s / 160000.0);
        };
        QVERIFY(axisOfOpenLoop(1, 2000, 1e-4, 0, withResonance).phaseMargin);
        for (const int lowest : {100, 380}) {
            const LoopAxis axis = axisOfOpenLoop(lowest, 2000, 1e-4, 0, withResonance);
            QVERIFY(axis.beyondBand && !axis.phaseMargin);
        }
        QVERIFY(axisOfOpenLoop(1, 50, 1e-4, 0, withResonance).beyondBand);
    }

    void eachRoleOfAResponseGivesTheSameSingularPeak()
    {
        // S = [1 2; 0 1] has no peak on either axis, and a singular value of 1 + √2.
        const std::vector<std::vector<Complex>> matrices{{0, 0, -2, 0}, {1, 0, 2, 1}, {0, 0, -2, 0}};
        for (const LoopRole role : {LoopRole::OpenLoop, LoopRole::Sensitivity, LoopRole::ClosedLoop}) {
            Response response = makeResponse({10}, 2, 2, matrices[static_cast<std::size_t>(role)]);
            takeAsLoop(response, role);
            const Loop loop = loopOf(*response.sensitivity).value_or(Loop());
            QCOMPARE(loop.axes.at(1).peak.value, 1.0);
            QCOMPARE(loop.singularPeak.value, 1 + std::numbers::sqrt2);
        }
    }

    void planesFollowNamesOrElseNeighbours()
    {
        const std::vector<Channel> named{{"Ax"}, {"Bx"}, {"Ay"}, {"By"}};
        QCOMPARE(planesOf(named), (std::vector<Plane>{{0, 2}, {1, 3}}));
        QCOMPARE(planesOf(std::vector<Channel>{{"p"}, {"q"}}), (std::vector<Plane>{{0, 1}}));
        QCOMPARE(planesOf(named, std::vector<std::string>{"Ay:1"}), (std::vector<Plane>{{2, 0}}));
        QVERIFY_THROWS_EXCEPTION(InputError,
                                 std::ignore = planesOf(named, std::vector<std::string>{"Ax:Cy"}));
    }

    void theAssignmentIsTheCheapest()
    {
        Noise noise(1, 0);
        for (int trial = 0; trial < 50; ++trial) {
            std::vector<double> costs(4 * 6);
            std::ranges::generate(costs, [&] { return noise.uniform(); });
            const auto costOf = [&](const std::vector<std::size_t>& columns) {
                return costs[columns[0]] + costs[6 + columns[1]] + costs[12 + columns[2]] +
                       costs[18 + columns[3]];
            };
            std::vector<std::size_t> columns{0, 1, 2, 3, 4, 5};
            double least = HUGE_VAL;
            do
                least = std::min(least, costOf(columns));
            while (std::ranges::next_permutation(columns).found);
            QCOMPARE(costOf(cheapestAssignment(costs, 4)), least);
        }
    }

    void branchesThatCrossKeepTheirTracks_data()
    {
        QTest::addColumn<bool>("byShape");
        QTest::newRow("by their shapes") << true;
        QTest::newRow("with one sensor, by their slopes") << false;
    }
    void branchesThatCrossKeepTheirTracks()
    {
        QFETCH(bool, byShape);
        const auto orbit = [&](double way) {
            return byShape ? std::vector<Complex>{1, {0, -way}} : std::vector<Complex>{1};
        };
        std::vector<MemberModes> members;
        const std::vector<double> speeds{1000, 4000, 7000, 10000, 13000};
        members.reserve(speeds.size());
        for (const double speed : speeds)
            members.push_back(memberWith(
                speed, {modeWith(100 + speed / 120, orbit(1)), modeWith(210 - speed / 200, orbit(-1))}));
        const std::vector<Track> tracks = followModes(members);
        QCOMPARE(tracks.size(), 2U);
        QCOMPARE(tracks[0].last().frequency, 100 + 13000.0 / 120);
        QCOMPARE(tracks[1].last().frequency, 210 - 13000.0 / 200);
        const std::vector<CriticalSpeed> critical = criticalSpeeds(tracks, speeds);
        QCOMPARE(critical.size(), byShape ? 1U : 0U);
        QVERIFY(!byShape || (tracks[1].whirl == Whirl::Backward && critical[0].track == 0 &&
                             std::abs(critical[0].speed - 12000) < 1e-6));
    }

    void chanceChangesOneSeriesInAHundred()
    {
        Noise noise(1, 0);
        int accused = 0;
        for (int trial = 0; trial < 2000; ++trial) {
            std::vector<MemberModes> members;
            for (const double month : {1, 2, 3, 4}) {
                std::vector<Mode> modes{modeWith(100 + 0.01 * noise.normal(), {1, 0, 0}),
                                        modeWith(101 + 0.01 * noise.normal(), {0, 1, 0}),
                                        modeWith(month < 4 ? 300 : 299.9, {0, 0, 1})};
                for (Mode& mode : modes)
                    mode.damping += 1e-4 * noise.normal();
                // One is missed in the second month.
                modes.erase(modes.begin(), modes.begin() + (month == 2 ? 1 : 0));
                members.push_back(memberWith(month, modes));
            }
            const std::vector<Track> tracks = followModes(members);
            QVERIFY(tracks.size() == 3 && tracks[2].frequencyChanged && !tracks[0].members[1] &&
                    tracks[0].members[2]);
            accused += tracks[0].changed() || tracks[1].changed() || tracks[2].dampingChanged ? 1 : 0;
        }
        QVERIFY2(accused > 5 && accused < 32, qPrintable(QString::number(accused)));
    }
};

PAGEFIT_SUITE(RotorTest);

} // namespace pagefit

#include "rotor_test.moc"
