#include "compute/examples/noise.h"
#include "compute/modal/model.h"
#include "tests/support/suite.h"

#include <algorithm>
#include <numbers>

namespace pagefit {
namespace {

/// With s in kilohertz, and only the poles whose imaginary part is not negative.
struct AnalogueFilter {
    std::vector<Complex> poles;
    int zerosAtOrigin = 0;
    std::vector<double> notches = {};
    double delay = 0; ///< in radians at 1 kHz

    [[nodiscard]] Complex at(double hertz) const
    {
        const Complex s(0, hertz / 1000);
        Complex value = std::pow(s, zerosAtOrigin) * std::exp(-s * delay);
        for (const Complex pole : poles)
            value *=
                pole.imag() == 0 ? pole / (pole - s) : std::norm(pole) / ((s - pole) * (s - std::conj(pole)));
        for (const double notch : notches)
            value *= 1.0 + s * s / (notch * notch);
        return value;
    }

    /// Each entry of a square response is the filter times its gain. The noise is a share of the response,
    /// with a floor that is one of 1.
    [[nodiscard]] Response measure(double share, double floor, std::uint64_t seed = 0,
                                   const std::vector<double>& gains = {1}) const
    {
        constexpr std::size_t lines = 300;
        Noise random(seed, 0);
        std::vector<double> hertz(lines);
        std::vector<Complex> x;
        std::vector<double> errors;
        for (std::size_t line = 0; line < lines; ++line) {
            hertz[line] = 10 * std::pow(1000, static_cast<double>(line) / (lines - 1));
            for (const double gain : gains) {
                const Complex value = gain * at(hertz[line]);
                errors.push_back(std::hypot(share * std::abs(value), floor));
                x.push_back(value + errors.back() * random.complexNormal());
            }
        }
        const auto channels = static_cast<std::size_t>(std::sqrt(gains.size()));
        return makeResponse(hertz, channels, channels, x, errors);
    }
};

/// Butterworth's, and with `flatness` below 1 Chebyshev's.
std::vector<Complex> polesOnEllipse(int order, double flatness = 1)
{
    std::vector<Complex> poles;
    for (int index = 1; index <= order; index += 2) {
        const double angle = std::numbers::pi * index / (2 * order);
        poles.emplace_back(-flatness * std::sin(angle), index == order ? 0 : std::cos(angle));
    }
    return poles;
}

const Mode& modeAtPole(const Model& model, Complex pole)
{
    return *std::ranges::min_element(model.modes, {}, [&](const Mode& mode) {
        return std::abs(mode.pole / (2000 * std::numbers::pi) - pole);
    });
}

std::vector<AnalogueFilter> filtersOfEachFamily()
{
    return {{polesOnEllipse(5)},          {polesOnEllipse(8)},
            {polesOnEllipse(8, 0.2)},     {polesOnEllipse(6), 6},
            {polesOnEllipse(6), 3},       {polesOnEllipse(6, 0.5), 0, {1.6, 2.2, 5}},
            {{-0.03, -0.15, -0.7, -2.5}}, {{{-0.004, 0.2}, {-0.012, 0.6}, {-0.022, 1.1}, {-0.03, 1.5}}}};
}

} // namespace

class FilterModelsTest : public QObject {
    Q_OBJECT
private slots:
    void exactValuesGiveTheFiltersPolesOver160Decibels()
    {
        for (const AnalogueFilter& filter : filtersOfEachFamily()) {
            const Model model = fitModel(filter.measure(0, 0));
            QCOMPARE(model.modes.size(), filter.poles.size());
            QVERIFY(std::ranges::all_of(model.modes, &Mode::isPhysical));
            QVERIFY(std::ranges::none_of(model.findings, &Finding::isWarning));
            for (const Complex pole : filter.poles)
                QCOMPARE_LT(std::abs(modeAtPole(model, pole).pole / (2000 * std::numbers::pi) / pole - 1.0),
                            1e-4);
        }
    }

    void underNoiseTheIntervalsHoldThem()
    {
        double squares = 0;
        double count = 0;
        const std::vector<AnalogueFilter> filters = filtersOfEachFamily();
        for (std::size_t seed = 0; seed < 2 * filters.size(); ++seed) {
            const AnalogueFilter& filter = filters[seed % filters.size()];
            const Model model = fitModel(filter.measure(1e-3, 1e-5, seed));
            QVERIFY(std::ranges::none_of(model.findings, &Finding::isWarning));
            QCOMPARE(std::ranges::count_if(model.modes, &Mode::isPhysical), std::ssize(filter.poles));
            for (const Complex pole : filter.poles) {
                const Mode& mode = modeAtPole(model, pole);
                squares += std::pow((mode.frequency - 1000 * std::abs(pole)) / mode.frequencyError, 2);
                ++count;
            }
        }
        QCOMPARE_LT(std::abs(std::sqrt(squares / count) - 1), 0.35);
    }

    void aDelayIsToldFromThePoles()
    {
        const AnalogueFilter late{.poles = polesOnEllipse(6), .delay = 0.8};
        const Model model = fitModel(late.measure(1e-3, 1e-6), {.delay = true});
        QCOMPARE(model.order, 6U);
        QCOMPARE_LT(std::abs(model.delay * 2000 * std::numbers::pi - late.delay), 0.01);
    }

    void twoInputsShareAFilterOrHaveOneEach()
    {
        const AnalogueFilter filter{polesOnEllipse(8)};
        for (const double crosstalk : {1.0, 0.1}) {
            const Model model = fitModel(filter.measure(2e-3, 1e-5, 0, {1, crosstalk, crosstalk, 1}));
            QCOMPARE(model.order, crosstalk == 1 ? 8U : 16U);
            for (const Mode& mode : model.modes)
                QVERIFY(mode.isPhysical() && std::abs(mode.frequency - 1000) < 4 * mode.frequencyError);
        }
    }

    void lagsWithADirectionEachGetOneStateEach()
    {
        constexpr std::size_t lines = 800;
        for (std::uint64_t seed = 0; seed < 4; ++seed) {
            Noise random(seed, 0);
            std::vector<double> hertz;
            std::vector<Complex> x;
            std::vector<double> errors;
            for (std::size_t line = 1; line <= lines; ++line) {
                const Complex s(0, hertz.emplace_back(1.25 * static_cast<double>(line)));
                for (const auto& [first, second] :
                     {std::pair(1.0, 0.2), {0.5, -0.4}, {0.7, 0.5}, {0.35, -1.0}}) {
                    const Complex lags = (first / (s + 30.0) + second / (s + 55.0)) / (1.0 + s / 300.0);
                    x.push_back(lags + errors.emplace_back(0.004 / std::abs((s + 40.0) * (1.0 + s / 300.0))) *
                                           random.complexNormal());
                }
            }
            QCOMPARE(fitModel(makeResponse(hertz, 2, 2, x, errors)).order, 4U);
        }
    }

    /// A leak around the filter gives each pole a zero, and at this noise fewer poles fit as well.
    void polesThatLeanOnEachOtherSaySoInTheirErrors()
    {
        const Response sound = AnalogueFilter{polesOnEllipse(8)}.measure(0, 1e-3);
        std::vector<Complex> x(sound.x.begin(), sound.x.end());
        for (Complex& value : x)
            value += 0.3;
        const Model model = fitModel(makeResponse(sound.hertz, 1, 1, x, sound.standardError));
        QVERIFY(std::ranges::count_if(model.modes, &Mode::isPhysical) >= 2);
        for (const Mode& mode : model.modes)
            QVERIFY(!mode.isPhysical() || std::abs(mode.frequency - 1000) < 4 * mode.frequencyError);
    }
};

PAGEFIT_SUITE(FilterModelsTest);

} // namespace pagefit

#include "filter_models_test.moc"
