#include "compute/base/errors.h"
#include "compute/examples/noise.h"
#include "compute/modal/model.h"
#include "tests/support/suite.h"

#include <algorithm>

namespace pagefit {
namespace {

/// φ ψᵀ / (s² + 2 ζ ω s + ω²) with s in hertz, or with -ω² for a mass that a magnet pulls off centre.
struct DrawnMode {
    double hertz = 0;
    double damping = 0;
    std::vector<double> participation;
    std::vector<double> shape;
    bool pulled = false;
};

struct DrawnSystem {
    DrawnSystem(std::uint64_t seed, std::size_t inputCount, std::size_t outputCount)
        : random(seed, 0), inputs(inputCount), outputs(outputCount)
    {
    }

    void add(double hertz, double damping, bool pulled = false)
    {
        // No channel lies quite on a node, or a mode might not be there to find.
        const auto values = [this](std::size_t count) {
            std::vector<double> drawn(count);
            for (double& value : drawn)
                value = std::copysign(0.3 + random.uniform(), random.normal());
            return drawn;
        };
        modes.push_back({hertz, damping, values(inputs), values(outputs), pulled});
    }
    /// So many from 100 to 900 Hz, and three above the band.
    void addStructure(std::size_t count)
    {
        for (std::size_t mode = 0; mode < count; ++mode)
            add(100 + 800 * (static_cast<double>(mode) + 0.7 * random.uniform()) / static_cast<double>(count),
                0.004 + 0.01 * random.uniform());
        for (const double hertz : {1100, 1500, 2400})
            add(hertz, 0.01);
    }

    /// Up to 1,000 Hz. A sensor whose mass roves lowers each frequency by up to `move`.
    [[nodiscard]] Response measure(double noise, bool accelerance, double move = 0, double missing = 0)
    {
        std::vector<double> hertz(lines);
        std::vector<Complex> x(lines * inputs * outputs);
        std::vector<double> errors(x.size());
        for (std::size_t entry = 0; entry < inputs * outputs; ++entry) {
            const std::size_t input = entry % inputs;
            const std::size_t output = entry / inputs;
            const bool lost = random.uniform() < missing && input != output % inputs;
            for (std::size_t line = 0; line < lines; ++line) {
                hertz[line] = 1000 * static_cast<double>(line + 1) / static_cast<double>(lines);
                const Complex s(0, hertz[line]);
                Complex value = 0;
                double sizes = 0;
                for (const DrawnMode& mode : modes) {
                    const double own = mode.hertz * (1 - move * std::pow(mode.shape[output] / 1.3, 2));
                    const Complex part =
                        mode.participation[input] * mode.shape[output] * (accelerance ? s * s : 1.0) /
                        (s * s + 2 * mode.damping * own * s + (mode.pulled ? -own : own) * own);
                    value += part;
                    sizes += std::norm(part);
                }
                const std::size_t at = line * inputs * outputs + entry;
                errors[at] = noise * std::sqrt(sizes);
                x[at] = lost ? NAN : value + errors[at] * random.complexNormal();
            }
        }
        return makeResponse(hertz, inputs, outputs, x, errors);
    }

    Noise random;
    std::size_t inputs;
    std::size_t outputs;
    std::size_t lines = 800;
    std::vector<DrawnMode> modes;
};

std::size_t unstableStatesOf(const Model& model)
{
    std::size_t states = 0;
    for (const Mode& mode : model.modes)
        states += mode.damping >= 0 ? 0 : mode.isReal() ? 1 : 2;
    return states;
}

std::vector<Mode> physicalModesOf(const Model& model)
{
    std::vector<Mode> modes = model.modes;
    std::erase_if(modes, [](const Mode& mode) { return !mode.isPhysical(); });
    return modes;
}

/// The share of a true shape that lies in the span of one or two found ones.
double shareInSpan(const std::vector<double>& shape, std::vector<std::vector<Complex>> found)
{
    const auto product = [](const auto& a, const auto& b) {
        Complex sum = 0;
        for (std::size_t index = 0; index < a.size(); ++index)
            sum += std::conj(a[index]) * b[index];
        return sum;
    };
    if (found.size() == 2) {
        const Complex part = product(found[0], found[1]) / product(found[0], found[0]);
        for (std::size_t index = 0; index < shape.size(); ++index)
            found[1][index] -= part * found[0][index];
    }
    double share = 0;
    for (const std::vector<Complex>& one : found)
        share += std::norm(product(one, shape)) / (product(one, one) * product(shape, shape)).real();
    return share;
}

} // namespace

class RandomModelsTest : public QObject {
    Q_OBJECT
private slots:
    void aStructureGivesItsModesAndNoOthers_data()
    {
        QTest::addColumn<int>("inputs");
        QTest::addColumn<int>("outputs");
        QTest::addColumn<double>("missing");
        QTest::addColumn<bool>("withErrors");
        QTest::newRow("one entry") << 1 << 1 << 0.0 << true;
        QTest::newRow("no standard errors") << 2 << 4 << 0.0 << false;
        QTest::newRow("many outputs") << 2 << 48 << 0.0 << true;
        QTest::newRow("a roving hammer") << 20 << 2 << 0.0 << true;
        QTest::newRow("missing entries") << 3 << 12 << 0.4 << true;
        QTest::newRow("many of both") << 7 << 8 << 0.0 << true;
        QTest::newRow("many of both, some missing") << 7 << 8 << 0.25 << true;
    }
    void aStructureGivesItsModesAndNoOthers()
    {
        QFETCH(int, inputs);
        QFETCH(int, outputs);
        QFETCH(double, missing);
        QFETCH(bool, withErrors);
        for (std::uint64_t seed = 0; seed < 4; ++seed) {
            DrawnSystem system(seed, inputs, outputs);
            const std::size_t count = 4 + 3 * seed;
            system.addStructure(count);
            Response response = system.measure(0.02, true, 0, missing);
            if (!withErrors)
                response.setBands({});
            const Model model = fitModel(response);
            const std::vector<Mode> modes = physicalModesOf(model);
            QCOMPARE(modes.size(), count);
            QVERIFY(std::ranges::none_of(model.findings, &Finding::isWarning));
            QVERIFY(std::ranges::all_of(model.modes, [](const Mode& mode) { return mode.damping > 0; }));
            for (std::size_t index = 0; index < count; ++index) {
                const DrawnMode& right = system.modes[index];
                QCOMPARE_LT(std::abs(modes[index].frequency - right.hertz), 5 * modes[index].frequencyError);
                QCOMPARE_LT(std::abs(modes[index].damping - right.damping), 5 * modes[index].dampingError);
                QCOMPARE_GT(shareInSpan(right.shape, {modes[index].shape}), 0.998);
                QCOMPARE_GT(shareInSpan(right.participation, {modes[index].participation}), 0.998);
            }
        }
    }

    /// There are so many modes and outputs that the steps and the errors come from a sample of the outputs.
    void aModeThatFewOfManyOutputsSeeIsFittedToo()
    {
        constexpr std::size_t count = 30;
        DrawnSystem system(1, 3, 200);
        system.addStructure(count);
        for (DrawnMode& mode : system.modes)
            mode.damping /= 2;
        std::vector<double>& local = system.modes[7].shape;
        std::ranges::fill(local, 0);
        local[101] = local[102] = 3;
        const std::vector<Mode> modes = physicalModesOf(fitModel(system.measure(0.02, true)));
        QCOMPARE(modes.size(), count);
        QCOMPARE_GT(shareInSpan(local, {modes[7].shape}), 0.99);
        double squares = 0;
        for (std::size_t index = 0; index < count; ++index)
            squares +=
                std::pow((modes[index].frequency - system.modes[index].hertz) / modes[index].frequencyError,
                         2) +
                std::pow((modes[index].damping - system.modes[index].damping) / modes[index].dampingError, 2);
        QCOMPARE_LT(std::abs(std::sqrt(squares / (2 * count)) - 1), 0.25);
    }

    void aWeakModeWithHeavyDampingIsOffered()
    {
        DrawnSystem system(2, 1, 1);
        for (const double hertz : {60, 120, 220, 400, 650})
            system.add(hertz, 0.12);
        system.modes[3].shape = {0.03};
        QCOMPARE(physicalModesOf(fitModel(system.measure(0.002, true))).size(), 5U);
    }

    void aRepeatedModeHasAShapeForEach()
    {
        for (std::uint64_t seed = 0; seed < 4; ++seed) {
            DrawnSystem system(seed, 2, 10);
            system.add(300, 0.01);
            system.add(300, 0.01);
            system.modes[0].participation = {1, 0.5};
            system.modes[1].participation = {0.4, -1};
            const Response response = system.measure(0.02, true);
            // A pole that is given once gets both shapes too.
            for (const Model& model : {fitModel(response), fitModel(response, {.poles = {{{301}}}})}) {
                QCOMPARE(model.order, 4U);
                for (const DrawnMode& right : system.modes)
                    QCOMPARE_GT(shareInSpan(right.shape, {model.modes[0].shape, model.modes[1].shape}),
                                0.999);
            }
        }
    }

    void theErrorsOfAShapeAreItsScatter()
    {
        DrawnSystem system(1, 1, 200);
        system.add(300, 0.01);
        const Mode mode = fitModel(system.measure(0.05, true)).modes.at(0);
        const std::vector<double>& right = system.modes[0].shape;
        Complex factor = 0;
        for (std::size_t output = 0; output < right.size(); ++output)
            factor += mode.shape[output] / right[output] / static_cast<double>(right.size());
        double squares = 0;
        for (std::size_t output = 0; output < right.size(); ++output)
            squares += std::norm((mode.shape[output] - factor * right[output]) / mode.shapeError[output]);
        QCOMPARE_LT(std::abs(squares / static_cast<double>(right.size()) - 1), 0.25);
    }

    void polesThatARovingSensorMovedStayOneMode()
    {
        for (std::uint64_t seed = 0; seed < 4; ++seed) {
            DrawnSystem system(seed, 1 + seed % 2, seed == 3 ? 60 : 12);
            system.addStructure(4);
            const Response response = system.measure(0.02, true, 0.008);
            const Model model = fitModel(response);
            // The curve to draw has each point's own poles.
            double squares = 0;
            for (std::size_t at = 0; at < response.x.size(); ++at)
                squares += std::norm((model.fitted[at] - response.x[at]) / response.standardError[at]);
            QCOMPARE_LT(squares / static_cast<double>(response.x.size()), 1.05);
            const std::vector<Mode> modes = physicalModesOf(model);
            QCOMPARE(modes.size(), 4U);
            QVERIFY(std::ranges::none_of(model.findings, &Finding::isWarning));
            for (std::size_t index = 0; index < modes.size(); ++index) {
                const DrawnMode& right = system.modes[index];
                QCOMPARE_LT(std::abs(modes[index].damping / right.damping - 1), 0.03);
                QCOMPARE_LT(std::abs(modes[index].scatter / right.hertz - 0.0022), 0.0012);
                QCOMPARE_GT(shareInSpan(right.shape, {modes[index].shape}), 0.995);
            }
        }
    }

    void anUnstablePlantGetsItsOwnStates()
    {
        for (std::uint64_t seed = 0; seed < 12; ++seed) {
            const std::size_t axes = 1 + seed % 3;
            DrawnSystem system(seed, axes, axes);
            for (std::size_t axis = 0; axis < axes; ++axis) {
                system.add(20 + 20 * system.random.uniform(), 0, true);
                // A bearing reaches each rigid motion, and a sensor sees it.
                system.modes.back().participation[axis] = system.modes.back().shape[axis] = 3;
                system.add(250 * (static_cast<double>(axis) + 1 + 0.5 * system.random.uniform()), 0.01);
            }
            const Model model = fitModel(system.measure(0.02, false));
            QCOMPARE(model.stateSpace.states, 4 * axes);
            QCOMPARE(unstableStatesOf(model), axes);
            QVERIFY(std::ranges::all_of(model.modes, &Mode::isPhysical));
            QCOMPARE_LT(model.rmsMisfit, 1.05);
        }
    }

    void aPullThatIsMuchLikeAnotherIsStillFound()
    {
        for (std::uint64_t seed = 0; seed < 6; ++seed) {
            DrawnSystem system(seed, 2, 2);
            system.add(30, 0, true);
            system.add(45, 0, true);
            system.add(400, 0.01);
            system.modes[0].participation = system.modes[0].shape = {1, 1};
            system.modes[1].participation = system.modes[1].shape = {0.5, 0.35};
            const Model model = fitModel(system.measure(0.01, false));
            QCOMPARE(unstableStatesOf(model), 2U);
            QCOMPARE(model.order, 6U);
        }
    }

    void anUnstablePoleOnFewLinesIsNotTakenForManyStableOnes()
    {
        for (std::uint64_t seed = 0; seed < 8; ++seed) {
            DrawnSystem system(seed, 1, 3);
            system.lines = 200;
            system.add(seed % 2 == 0 ? 25 : 13, 0, true);
            system.add(260, 0.02);
            const Model model = fitModel(system.measure(0.03, false));
            QCOMPARE(unstableStatesOf(model), 1U);
            QCOMPARE(model.order, 4U);
        }
    }

    void aFlutterBesideAPullKeepsItsSideAndHasNoTwin()
    {
        for (std::uint64_t seed = 0; seed < 8; ++seed) {
            DrawnSystem system(seed, 1 + seed % 2, 1 + seed % 2);
            system.add(30, 0, true);
            system.add(90 + 20 * system.random.uniform(), -0.008);
            const Model model = fitModel(system.measure(0.07, false));
            QCOMPARE(unstableStatesOf(model), 3U);
            QCOMPARE(model.order, 4U);
        }
    }

    void noiseThatLinesShareIsNoMisfitWithoutStandardErrors()
    {
        for (std::uint64_t seed = 0; seed < 4; ++seed) {
            DrawnSystem system(seed, 2, 4);
            system.addStructure(3);
            const Response exact = system.measure(1e-9, true);
            std::vector<Complex> x(exact.x.begin(), exact.x.end());
            for (std::size_t first = 0; first < x.size(); ++first) {
                const Complex share = 0.03e9 * system.random.complexNormal();
                for (std::size_t at = first; at < std::min(first + 4 * exact.entries(), x.size());
                     at += exact.entries())
                    x[at] += share * exact.standardError[at];
            }
            const Model model = fitModel(makeResponse(exact.hertz, 2, 4, x, {}));
            QCOMPARE(physicalModesOf(model).size(), 3U);
            QVERIFY(std::ranges::none_of(model.findings, &Finding::isWarning));
        }
    }

    void noiseThatRisesTowardsZeroGivesNoPolesWithoutStandardErrors()
    {
        for (std::uint64_t seed = 0; seed < 4; ++seed) {
            DrawnSystem system(seed, 1, 12);
            system.addStructure(3);
            const Response sound = system.measure(0.01, false);
            std::vector<Complex> x(sound.x.begin(), sound.x.end());
            for (std::size_t at = 0; at < x.size(); ++at)
                x[at] += std::pow(20 / sound.hertz[at / sound.entries()], 2) * sound.standardError[at] *
                         system.random.complexNormal();
            const Model model = fitModel(makeResponse(sound.hertz, 1, 12, x, {}));
            QCOMPARE(std::ranges::count_if(model.modes, &Mode::inBand), 3);
            QVERIFY(std::ranges::none_of(model.findings, &Finding::isWarning));
        }
    }

    void aModeOnTheFirstLinesIsNotTakenForThatNoise()
    {
        for (const double hertz : {3.25, 7.9, 10.5}) {
            DrawnSystem system(1, 1, 1);
            system.add(hertz, 0.02);
            system.addStructure(2);
            Response response = system.measure(0.01, true);
            response.setBands({});
            QCOMPARE(physicalModesOf(fitModel(response)).size(), 3U);
        }
    }

    void twoModesJustAboveTheBandAreNoPoleThatMoves()
    {
        for (std::uint64_t seed = 0; seed < 3; ++seed) {
            DrawnSystem system(seed, 3, 30);
            system.addStructure(3);
            system.add(1006, 0.013);
            system.add(1009, 0.013);
            system.modes.back().participation = system.modes[6].participation;
            const Model model = fitModel(system.measure(0.02, true));
            QCOMPARE(physicalModesOf(model).size(), 3U);
            QVERIFY(model.findings.empty() && model.fitted == model.x);
        }
    }

    void moreModesThanThereIsRoomForAreRefused()
    {
        DrawnSystem system(1, 1, 4);
        system.lines = 3000;
        for (int mode = 0; mode < 300; ++mode) {
            const double hertz = 10 + 3.3 * mode;
            system.add(hertz, 0.3 / hertz);
        }
        QVERIFY_THROWS_EXCEPTION(InputError, std::ignore = fitModel(system.measure(0.005, true)));
    }

    void aDelayedPlantKeepsItsUnstablePolesAndHasNoGreatGainAboveTheBand()
    {
        for (std::uint64_t seed = 0; seed < 6; ++seed) {
            DrawnSystem system(seed, 2, 2);
            for (const double hertz : {30, 45})
                system.add(hertz, 0, true);
            for (const double hertz : {300, 700})
                system.add(hertz, 0.01);
            const Response prompt = system.measure(0.05, false);
            std::vector<Complex> x(prompt.x.begin(), prompt.x.end());
            for (std::size_t at = 0; at < x.size(); ++at)
                x[at] *= std::polar(1.0, -prompt.hertz[at / prompt.entries()] / 1000);
            const Model model = fitModel(makeResponse(prompt.hertz, 2, 2, x, prompt.standardError));
            const auto sizeOf = [](Complex value) { return std::abs(value); };
            const auto greatestAt = [&](const std::vector<double>& hertz) {
                return sizeOf(std::ranges::max(model.at(hertz), {}, sizeOf));
            };
            QCOMPARE_LT(greatestAt({3e3, 1e4, 1e5}), greatestAt({900}));
            // In some of these plants the two pulls have much the same direction.
            QCOMPARE(std::ranges::count_if(model.modes, [](const Mode& mode) { return mode.damping < 0; }),
                     2);
            QCOMPARE_LT(model.rmsMisfit, 1.05);
        }
    }

    void aCalibrationsRippleMakesNoPoleUnstable()
    {
        for (std::uint64_t seed = 0; seed < 8; ++seed) {
            DrawnSystem system(seed, 1, 1);
            system.addStructure(2);
            const Response sound = system.measure(1e-4, false);
            std::vector<Complex> x(sound.x.begin(), sound.x.end());
            const double period = 30 + 200 * system.random.uniform();
            for (std::size_t line = 0; line < x.size(); ++line)
                x[line] *= 1 + 0.01 * std::sin(sound.hertz[line] / period);
            const Model model = fitModel(makeResponse(sound.hertz, 1, 1, x, sound.standardError));
            QCOMPARE(physicalModesOf(model).size(), 2U);
            QVERIFY(std::ranges::all_of(model.modes, [](const Mode& mode) { return mode.damping > 0; }));
        }
    }
};

PAGEFIT_SUITE(RandomModelsTest);

} // namespace pagefit

#include "random_models_test.moc"
