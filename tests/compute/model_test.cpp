#include "compute/base/errors.h"
#include "compute/base/parallel.h"
#include "compute/examples/noise.h"
#include "compute/examples/simulated_loop.h"
#include "compute/fit/fitter.h"
#include "compute/fit/small_svd.h"
#include "compute/modal/model.h"
#include "tests/compute/estimated.h"
#include "tests/support/suite.h"

#include <algorithm>
#include <numbers>

namespace pagefit {
namespace {

constexpr double modalTurn = 2 * std::numbers::pi;
constexpr std::array<PoleGuess, 3> trueModes{{{40, 0.01}, {95, 0.02}, {103, 0.015}}};

double trueShape(std::size_t mode, std::size_t place)
{
    return std::cos(static_cast<double>(1 + 2 * mode + 5 * place + 3 * mode * place));
}

struct ModalCase {
    std::size_t inputs = 2;
    std::size_t outputs = 2;
    double noise = 0.05;
    double delay = 0;
    double addedDecay = 0;
    std::size_t sharedLines = 1;
    bool sharedByOutputs = false;

    [[nodiscard]] Complex truth(Complex s, std::size_t input, std::size_t output) const
    {
        Complex sum = 0;
        for (std::size_t mode = 0; mode < trueModes.size(); ++mode) {
            const double omega = modalTurn * trueModes.at(mode).frequency;
            sum += trueShape(mode, 7 + input) * trueShape(mode, output) * omega * omega /
                   (s * s + 2 * trueModes.at(mode).damping * omega * s + omega * omega);
        }
        return sum * std::exp(-s * delay);
    }

    [[nodiscard]] Response measure(std::uint64_t seed) const
    {
        std::vector<double> hertz;
        std::vector<Complex> x;
        std::vector<double> errors;
        for (std::size_t line = 0; line < 400; ++line) {
            hertz.push_back(0.4 * static_cast<double>(line + 1));
            for (std::size_t entry = 0; entry < inputs * outputs; ++entry) {
                const Complex value =
                    truth({addedDecay, modalTurn * hertz.back()}, entry % inputs, entry / inputs);
                Complex error = 0;
                for (std::size_t near = line; near < line + sharedLines; ++near)
                    error += Noise(seed, near * 64 + (sharedByOutputs ? 0 : entry)).complexNormal();
                const Complex size = noise * (sharedByOutputs ? value : std::abs(value) + 0.5);
                errors.push_back(std::abs(size));
                x.push_back(value + size * error / std::sqrt(static_cast<double>(sharedLines)));
            }
        }
        return makeResponse(hertz, inputs, outputs, x, errors);
    }
};

const Mode& modeNear(const Model& model, double hertz)
{
    return *std::ranges::min_element(model.modes, {},
                                     [&](const Mode& mode) { return std::abs(mode.frequency - hertz); });
}

const Finding* modelFinding(const Model& model, std::string_view kind)
{
    const auto found = std::ranges::find(model.findings, findingKindNamed(kind).value(), &Finding::kind);
    return found == model.findings.end() ? nullptr : &*found;
}

/// The greatest distance of C (sI - A)⁻¹ B + D, with the delay, from the model's own values.
double stateSpaceGap(const Model& model, const Response& response, std::size_t line)
{
    const auto& [states, a, b, c, d] = model.stateSpace;
    const Complex s(0, modalTurn * response.hertz[line]);
    std::vector<Complex> matrix(a.size());
    for (std::size_t index = 0; index < a.size(); ++index)
        matrix[index] = (index % (states + 1) == 0 ? s : 0.0) - a[index];
    const std::vector<Complex> solved =
        SmallSvd(matrix, states).solve(std::vector<Complex>(b.begin(), b.end()));
    const std::size_t outputs = response.outputs.size();
    double gap = 0;
    for (std::size_t entry = 0; entry < d.size(); ++entry) {
        Complex value = d[entry];
        for (std::size_t state = 0; state < states; ++state)
            value += c[state * outputs + entry % outputs] * solved[entry / outputs * states + state];
        gap = std::max(gap, std::abs(value * std::exp(-s * model.delay) -
                                     model.x[response.entry(line, entry / outputs, entry % outputs)]));
    }
    return gap;
}

Response bearingResponse(std::size_t segment)
{
    Estimate made = estimated(SimulatedLoop{.samples = 65536}.record(), {.segment = segment});
    const auto batch = std::make_shared<const Batch>(std::move(made.batch));
    return responseOf(*batch, std::make_shared<const Fit>(Fitter(batch, "cpu").fit()));
}

} // namespace

class ModelTest : public QObject {
    Q_OBJECT
private slots:
    void exactDataGiveTheirModesAndALeastStateSpace()
    {
        const Response response = ModalCase{.inputs = 2, .outputs = 3, .noise = 0}.measure(1);
        const Model model = fitModel(response);
        QCOMPARE(model.order, 6U);
        QCOMPARE(model.stateSpace.states, 6U);
        QVERIFY(!model.hasNoise && modelFinding(model, "no-noise-level") != nullptr);
        for (std::size_t index = 0; index < 3; ++index) {
            const Mode& mode = model.modes[index];
            QVERIFY(std::abs(mode.frequency / trueModes.at(index).frequency - 1) < 1e-9);
            QVERIFY(std::abs(mode.damping / trueModes.at(index).damping - 1) < 1e-7);
            QVERIFY(std::abs(mode.shape[2] / mode.shape[0] - trueShape(index, 2) / trueShape(index, 0)) <
                    1e-6);
        }
        for (const std::size_t line : {0, 99, 240, 399})
            QVERIFY(stateSpaceGap(model, response, line) < 1e-9);
    }

    void intervalsCoverTheTruth_data()
    {
        QTest::addColumn<int>("sharedLines");
        QTest::addColumn<bool>("sharedByOutputs");
        QTest::addColumn<bool>("withErrors");
        QTest::newRow("independent errors") << 1 << false << true;
        QTest::newRow("neighbouring lines share them") << 5 << false << true;
        QTest::newRow("the outputs share them") << 1 << true << true;
        QTest::newRow("no standard errors") << 1 << false << false;
    }
    void intervalsCoverTheTruth()
    {
        QFETCH(int, sharedLines);
        QFETCH(bool, sharedByOutputs);
        QFETCH(bool, withErrors);
        const ModalCase structure{.inputs = 1,
                                  .outputs = 4,
                                  .sharedLines = static_cast<std::size_t>(sharedLines),
                                  .sharedByOutputs = sharedByOutputs};
        constexpr int runs = 200;
        std::vector<double> distances;
        int rightOrders = 0;
        int accused = 0;
        for (int run = 0; run < runs; ++run) {
            Response response = structure.measure(run);
            if (!withErrors)
                response.setBands({});
            const Model model = fitModel(response);
            rightOrders += model.order == 6 ? 1 : 0;
            accused += modelFinding(model, "model-misfit") != nullptr ? 1 : 0;
            for (const auto& [frequency, damping] : trueModes) {
                const Mode& mode = modeNear(model, frequency);
                distances.push_back(std::abs(mode.frequency - frequency) / mode.frequencyError);
                distances.push_back(std::abs(mode.damping - damping) / mode.dampingError);
            }
        }
        const auto within = [&](double reach) {
            return static_cast<double>(
                       std::ranges::count_if(distances, [reach](double one) { return one <= reach; })) /
                   static_cast<double>(distances.size());
        };
        qInfo("covered %.3f, within one standard error %.3f, %d right orders", within(1.96), within(1),
              rightOrders);
        QVERIFY(within(1.96) >= 0.93 && within(1.96) <= 0.97);
        QVERIFY(rightOrders >= runs - 4);
        QCOMPARE(accused, 0);
    }

    void aBearingHasAnUnstablePoleUnlessItIsForbidden()
    {
        const Response response = bearingResponse(4096);
        const Model model = fitModel(response, {.band = Band{1, 1000}});
        const auto unstable =
            std::ranges::find_if(model.modes, [](const Mode& mode) { return mode.damping < 0; });
        QVERIFY(unstable != model.modes.end() && unstable->isReal() &&
                std::abs(unstable->frequency - 25) < 1);
        QCOMPARE(std::ranges::count_if(model.modes, [](const Mode& mode) { return mode.damping < 0; }),
                 2); // one for each axis
        QVERIFY(modelFinding(model, "unstable-poles") != nullptr);
        QVERIFY(std::ranges::none_of(model.findings, &Finding::isWarning));
        QVERIFY(stateSpaceGap(model, response, 30) < 1e-8);

        const Model stable = fitModel(response, {.maxOrder = 10, .stable = true, .band = Band{1, 1000}});
        QVERIFY(std::ranges::all_of(stable.modes, [](const Mode& mode) { return mode.damping >= 0; }));
        QVERIFY(modelFinding(stable, "model-misfit") != nullptr);
    }

    void shortSegmentsAreSaidToWidenPeaks()
    {
        const Model model = fitModel(bearingResponse(512), {.maxOrder = 10, .band = Band{200, 1000}});
        const Finding* widened = modelFinding(model, "widened-peaks");
        QVERIFY(widened != nullptr && widened->remedy &&
                widened->remedy->edits.front() == (Edit{"method", "local"}));
    }

    void aLongDelayAndAWindowsDecayAreTakenOut()
    {
        const ModalCase windowed{.noise = 0.002, .delay = 0.03, .addedDecay = 4};
        Response response = windowed.measure(1);
        response.shaping.addedDecay = windowed.addedDecay;
        const Model model = fitModel(response, {.delay = true});
        QCOMPARE(model.order, 6U);
        QVERIFY(std::abs(model.delay / 0.03 - 1) < 0.01 && std::abs(model.rmsMisfit - 1) < 0.1);
        QVERIFY(std::abs(model.modes[0].damping / 0.01 - 1) < 0.01);
        QVERIFY(std::abs(model.x[response.entry(99, 0, 0)] / windowed.truth({0, modalTurn * 40}, 0, 0) -
                         1.0) < 0.02);
        QVERIFY(stateSpaceGap(model, response, 99) < 1e-9);
    }

    void aDelayThatWasNotAskedForGivesNoModes()
    {
        const Response response = ModalCase{.noise = 0.002, .delay = 0.012}.measure(1);
        const Model model = fitModel(response);
        QCOMPARE(std::ranges::count_if(model.modes, &Mode::isPhysical), 3);
        QVERIFY(model.delay == 0 && model.rmsMisfit < 1.1 && stateSpaceGap(model, response, 99) < 1e-6);
        QVERIFY(std::ranges::all_of(model.modes, [](const Mode& mode) { return mode.damping > 0; }));
        QVERIFY(modelFinding(model, "poles-for-delay") != nullptr);
        QVERIFY(modelFinding(fitModel(ModalCase{.delay = -0.001}.measure(1), {.delay = true}),
                             "negative-delay") != nullptr);
    }

    void aMisfitIsGradedByItsSize()
    {
        // One entry is five standard errors off on a few lines.
        for (const auto& [noise, severity] : {std::pair{1e-4, Severity::Note}, {0.02, Severity::Caution}}) {
            const Response sound = ModalCase{.noise = noise}.measure(1);
            std::vector<Complex> x(sound.x.begin(), sound.x.end());
            for (std::size_t line = 320; line < 340; ++line)
                x[4 * line] += 5 * sound.standardError[4 * line] * Noise(2, line).complexNormal();
            const Model model = fitModel(makeResponse(
                sound.hertz, 2, 2, x, std::vector(sound.standardError.begin(), sound.standardError.end())));
            const Finding* misfit = modelFinding(model, "model-misfit");
            QVERIFY(misfit != nullptr && misfit->severity == severity);
        }
    }

    void aMisfitOffersWhatHelpsWithoutStandardErrors()
    {
        const auto remedyOf = [](const Model& model, std::string_view kind) {
            const Finding* finding = modelFinding(model, kind);
            return finding != nullptr && finding->remedy ? finding->remedy->edits.front().setting : "";
        };
        const auto changed = [](const ModalCase& structure, const auto& change) {
            const Response sound = structure.measure(1);
            std::vector<Complex> x(sound.x.begin(), sound.x.end());
            for (std::size_t at = 0; at < x.size(); ++at)
                x[at] = change(x[at], sound.hertz[at / sound.entries()]);
            return makeResponse(sound.hertz, structure.inputs, structure.outputs, x);
        };
        const Response late =
            changed({.noise = 0.01, .delay = 0.2}, [](Complex value, double) { return value; });
        QCOMPARE(remedyOf(fitModel(late), "model-misfit"), "delay");
        QVERIFY(std::ranges::none_of(fitModel(late, {.delay = true}).findings, &Finding::isWarning));

        const Response mirrored =
            changed({.noise = 0.01}, [](Complex value, double) { return std::conj(value); });
        QCOMPARE(remedyOf(fitModel(mirrored), "conjugated"), "conjugate");
        QCOMPARE(remedyOf(fitModel(mirrored, {.stable = true}), "model-misfit"), "conjugate");
        const Model mended = fitModel(mirrored, {.conjugate = true});
        QVERIFY(mended.order == 6 && std::ranges::none_of(mended.findings, &Finding::isWarning));
        QVERIFY(std::abs(mended.fitted[400] / mirrored.x[400] - 1.0) < 0.1);

        const Response spoilt = changed({.noise = 0.01}, [](Complex value, double hertz) {
            return hertz < 130 ? value : std::polar(1.0, hertz * hertz / 100);
        });
        QCOMPARE(remedyOf(fitModel(spoilt, {.stable = true}), "model-misfit"), "model-band");

        const Response sizes = changed({}, [](Complex value, double) { return std::abs(value); });
        QVERIFY_THROWS_EXCEPTION(InputError, std::ignore = fitModel(sizes));
    }

    void tooManyEntriesAreRefused()
    {
        const std::size_t outputs = greatestModelEntries + 1;
        const Response response =
            makeResponse({1, 2, 3, 4, 5, 6}, 1, outputs, std::vector<Complex>(6 * outputs, {1, 1}));
        QVERIFY_THROWS_EXCEPTION(InputError, std::ignore = fitModel(response));
    }

    void aDeletedPoleIsMissedAndAnAddedOneFindsItsPeak()
    {
        const Response response = ModalCase().measure(1);
        const Model automatic = fitModel(response);
        std::vector<PoleGuess> poles = automatic.poles();
        poles.erase(poles.begin());
        const Model fewer = fitModel(response, {.poles = poles});
        QCOMPARE(fewer.order, 4U);
        const Finding* misfit = modelFinding(fewer, "model-misfit");
        QVERIFY(misfit != nullptr && std::abs(response.hertz[misfit->evidence.pages.front()] - 40) < 5);

        poles.push_back({42});
        const Model again = fitModel(response, {.poles = poles});
        QVERIFY(again.findings.empty());
        QVERIFY(std::abs(again.modes[0].damping - automatic.modes[0].damping) <
                automatic.modes[0].dampingError / 2);
        QCOMPARE(fitModel(response, {.poles = std::vector<PoleGuess>()}).order, 0U);
    }

    void theLimitOnTheOrderHoldsAndOffersMore()
    {
        const Model model = fitModel(ModalCase().measure(1), {.maxOrder = 4});
        QVERIFY(model.order <= 4);
        const Finding* misfit = modelFinding(model, "model-misfit");
        QVERIFY(misfit != nullptr && misfit->remedy &&
                misfit->remedy->edits.front() == (Edit{"max-order", "8"}));
    }

    void humIsNotPassedOffAsAMode()
    {
        Response response = ModalCase().measure(1);
        std::vector<Complex> x(response.x.begin(), response.x.end());
        for (std::size_t at = response.entry(124, 0, 0); at < response.entry(125, 0, 0); ++at)
            x[at] += 100 * response.standardError[at];
        response.x = x;
        const Model model = fitModel(response);
        const Finding* lone = modelFinding(model, "one-line-poles");
        QVERIFY(lone != nullptr && lone->evidence.pages == std::vector<std::size_t>{124});
    }

    void gapsAndDeadEntriesAreLeftOut()
    {
        Response response = ModalCase().measure(1);
        std::vector<Complex> x(response.x.begin(), response.x.end());
        for (std::size_t line = 0; line < 400; ++line)
            x[response.entry(line, 1, 1)] = 0;
        x[response.entry(50, 0, 0)] = NAN;
        x[response.entry(60, 0, 0)] = 1e6;
        response.x = x;
        response.usable[60] = 0;
        const Model model = fitModel(response);
        QCOMPARE(model.order, 6U);
        QVERIFY(modelFinding(model, "empty-entries") != nullptr &&
                modelFinding(model, "model-misfit") == nullptr);
        // The other three entries fix each residue of rank one.
        const Complex peak = ModalCase().truth({0, modalTurn * 40}, 1, 1);
        QVERIFY(std::abs(model.x[response.entry(99, 1, 1)] / peak - 1.0) < 0.2);
        QVERIFY_THROWS_EXCEPTION(InputError, std::ignore = fitModel(response, {.band = Band{10, 11}}));
    }

    void threadsChangeNoBitAndAStopEndsIt()
    {
        const Response response = ModalCase{.outputs = 32}.measure(1);
        Model alone;
        withThreads(1, [&] { alone = fitModel(response); });
        QVERIFY(alone.x == fitModel(response).x);
        std::stop_source stop;
        const Progress progress{[&](std::string_view /*stage*/, double fraction) {
                                    if (fraction > 0)
                                        stop.request_stop();
                                },
                                stop.get_token()};
        QVERIFY_THROWS_EXCEPTION(Cancelled, std::ignore = fitModel(response, {}, progress));

        std::vector<double> fractions;
        const Progress told{
            [&](std::string_view /*stage*/, double fraction) { fractions.push_back(fraction); }};
        withThreads(1, [&] { std::ignore = fitModel(response, {}, told); });
        QVERIFY(std::ranges::is_sorted(fractions) && fractions.front() < 0.1 && fractions.back() == 1);
    }
};

PAGEFIT_SUITE(ModelTest);

} // namespace pagefit

#include "model_test.moc"
